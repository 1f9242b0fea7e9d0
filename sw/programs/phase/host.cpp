#include "device/window.hpp"
#include "programs/phase/phase.hpp"

namespace twistor::phase {

Measured<Result> device_phases(Processor& processor, const Program& program, const Job& job,
                               const RunOptions& options) {
  constexpr std::uint32_t kPixelsPerPe = 12;
  const auto tile = kPixelsPerPe * static_cast<std::uint32_t>(processor.geometry().pes());
  const auto pixels = static_cast<std::uint32_t>(job.frames.front().pixels.size());
  const std::uint32_t frame_bytes = (pixels + tile - 1) / tile * tile;
  WindowPlan plan;
  const std::uint32_t frames = plan.take(job.frames.size() * frame_bytes + tile);
  const std::uint32_t phases = plan.take(sizeof(std::int16_t) * frame_bytes);
  const std::uint32_t mask = plan.take(frame_bytes);

  processor.load(program);
  processor.allocate(plan.bytes());
  for (std::uint32_t n = 0; n < job.frames.size(); ++n) {
    std::vector<std::uint8_t> padded = job.frames[n].pixels;
    padded.resize(frame_bytes);
    processor.write_memory(frames + n * frame_bytes, padded);
  }
  processor.write_data({{"frames", frames},
                        {"frame_count", std::ssize(job.frames)},
                        {"frame_bytes", frame_bytes},
                        {"phases", phases},
                        {"mask", mask},
                        {"least_range", job.least_range},
                        {"tolerance", job.tolerance},
                        {"iteration_limit", job.iteration_limit}});
  const RunStats stats = processor.run(options);

  Result result{static_cast<Status>(processor.read_data("status"))};
  if (result.status == Status::kSingular) return {result, stats};
  result.iterations = processor.read_data("iterations");
  result.least_range = static_cast<int>(processor.read_data("least_range"));
  for (std::uint32_t n = 0; n < job.frames.size(); ++n) result.shifts.push_back(processor.read_data("shifts", n));
  result.phases = read_records<std::int16_t>(processor, phases, pixels);
  result.mask = read_records<std::uint8_t>(processor, mask, pixels);
  return {result, stats};
}

}  // namespace twistor::phase
