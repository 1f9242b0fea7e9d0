#include "device/parameters.hpp"
#include "device/window.hpp"
#include "programs/crop_resize/crop_resize.hpp"

namespace twistor::crop_resize {

Measured<Crops> device_crops(Processor& processor, const Program& program, const Job& job, const RunOptions& options) {
  const std::size_t channels = job.images.at(0).size();
  const std::size_t samples = job.boxes.size() * channels * static_cast<std::size_t>(job.width * job.height);
  WindowPlan plan;
  std::vector<std::uint32_t> images;
  for (const auto& planes : job.images) images.push_back(plan.take(channels * planes.front().pixels.size()));
  const std::uint32_t boxes = plan.take(job.boxes.size() * sizeof(twistor_crop_resize_box));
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
  std::vector<twistor_crop_resize_box> records;
  for (const Box& box : job.boxes) {
    const Image& plane = job.images.at(box.image).front();
    records.push_back({{box.x.low, box.x.high},
                       {box.y.low, box.y.high},
                       static_cast<std::uint32_t>(plane.width),
                       static_cast<std::uint32_t>(plane.height),
                       images[box.image]});
  }
  write_records(processor, boxes, records);
  write_parameters(processor, twistor_crop_resize_parameters{.boxes = boxes,
                                                             .box_count = static_cast<std::uint32_t>(records.size()),
                                                             .channels = static_cast<std::uint32_t>(channels),
                                                             .crops = crops,
                                                             .crop_width = static_cast<std::uint32_t>(job.width),
                                                             .crop_height = static_cast<std::uint32_t>(job.height),
                                                             .sampling = static_cast<std::uint32_t>(job.sampling),
                                                             .nearest = job.nearest ? 1U : 0U,
                                                             .extrapolation = job.extrapolation});
  const RunStats stats = processor.run(options);
  return {read_records<Crops::value_type>(processor, crops, samples), stats};
}

}  // namespace twistor::crop_resize
