#include "device/window.hpp"
#include "programs/dic/dic.hpp"

namespace twistor::dic {

std::vector<int> grid(const Job& job, int side) {
  const int margin = job.subset / 2 + 2;
  std::vector<int> centres;
  for (int centre = 0; centre + margin < side; centre += job.step) {
    if (centre >= margin) centres.push_back(centre);
  }
  return centres;
}

Measured<std::vector<Fit>> device_fits(Processor& processor, const Program& program, const Job& job,
                                       const RunOptions& options) {
  const std::size_t pixels = job.reference.pixels.size();
  const std::vector<int> across = grid(job, job.reference.width);
  const std::size_t points = across.size() * grid(job, job.reference.height).size();
  WindowPlan plan;
  const std::uint32_t reference = plan.take(pixels);
  const std::uint32_t target = plan.take(pixels);
  const std::uint32_t transposed = plan.take(2 * pixels);
  const std::uint32_t spline = plan.take(2 * pixels);
  const std::uint32_t results = plan.take(points * sizeof(Fit));

  processor.load(program);
  processor.allocate(plan.bytes());
  processor.write_memory(reference, job.reference.pixels);
  processor.write_memory(target, job.target.pixels);
  processor.write_data({{"reference", reference},
                        {"target", target},
                        {"image_width", job.reference.width},
                        {"image_height", job.reference.height},
                        {"transposed", transposed},
                        {"spline", spline},
                        {"subset_half", job.subset / 2},
                        {"search_range", job.range},
                        {"grid_start", across.at(0)},
                        {"grid_step", job.step},
                        {"results", results}});
  const RunStats stats = processor.run(options);
  return {read_records<Fit>(processor, results, points), stats};
}

}  // namespace twistor::dic
