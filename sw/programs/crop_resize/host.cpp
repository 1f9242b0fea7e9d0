#include "device/window.hpp"
#include "programs/crop_resize/crop_resize.hpp"

namespace twistor::crop_resize {
namespace {

struct BoxRecord {
  Extent x;
  std::int32_t image_width;
  Extent y;
  std::int32_t image_height;
  std::uint32_t image;
};

}  // namespace

Measured<Crops> device_crops(Processor& processor, const Program& program, const Job& job, const RunOptions& options) {
  const std::size_t channels = job.images.at(0).size();
  const std::size_t samples = job.boxes.size() * channels * static_cast<std::size_t>(job.width * job.height);
  WindowPlan plan;
  std::vector<std::uint32_t> images;
  for (const auto& planes : job.images) images.push_back(plan.take(channels * planes.front().pixels.size()));
  const std::uint32_t boxes = plan.take(job.boxes.size() * sizeof(BoxRecord));
  const std::uint32_t crops = plan.take(samples * sizeof(Crops::value_type));

  processor.load(program);
  processor.allocate(plan.bytes());
  for (std::size_t n = 0; n < images.size(); ++n) {
    std::uint32_t address = images[n];
    for (const Image& plane : job.images[n]) {
      processor.write_memory(address, plane.pixels);
      address += static_cast<std::uint32_t>(plane.pixels.size());
    }
  }
  std::vector<BoxRecord> records;
  for (const Box& box : job.boxes) {
    const Image& plane = job.images.at(box.image).front();
    records.push_back({box.x, plane.width, box.y, plane.height, images[box.image]});
  }
  write_records(processor, boxes, records);
  processor.write_data({{"boxes", boxes},
                        {"box_count", std::ssize(records)},
                        {"channels", channels},
                        {"crops", crops},
                        {"crop_width", job.width},
                        {"crop_height", job.height},
                        {"sampling", static_cast<int>(job.sampling)},
                        {"nearest", job.nearest},
                        {"extrapolation", job.extrapolation}});
  const RunStats stats = processor.run(options);
  return {read_records<Crops::value_type>(processor, crops, samples), stats};
}

}  // namespace twistor::crop_resize
