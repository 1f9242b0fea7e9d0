#include <algorithm>
#include <bit>

#include "device/parameters.hpp"
#include "device/window.hpp"
#include "programs/phase/phase.hpp"

namespace twistor::phase {
namespace {

std::uint32_t rounded_up(std::uint32_t value, std::uint32_t unit) { return (value + unit - 1) / unit * unit; }

// How frames lie in the device's memory.
struct Planes {
  std::uint32_t width;
  std::uint32_t height;
  std::uint32_t pitch;
  std::uint32_t pixels;

  Planes(const DeepImage& frame, const Geometry& geometry)
      : width(static_cast<std::uint32_t>(frame.width)),
        height(static_cast<std::uint32_t>(frame.height)),
        pitch(rounded_up(width, TWISTOR_PHASE_RUN_PIXELS)),
        pixels(rounded_up(pitch * height, TWISTOR_PHASE_RUN_PIXELS * static_cast<std::uint32_t>(geometry.pes()))) {}

  [[nodiscard]] std::uint32_t bytes() const { return 2 * pixels; }

  [[nodiscard]] std::vector<std::uint16_t> padded(const DeepImage& frame) const {
    std::vector<std::uint16_t> plane(pixels);
    for (std::uint32_t row = 0; row < height; ++row) {
      std::copy_n(&frame.pixels[row * width], width, &plane[row * pitch]);
    }
    return plane;
  }

  template <typename Pixel>
  void read(Processor& processor, std::uint32_t address, std::vector<Pixel>& image) const {
    const auto plane = read_records<std::uint16_t>(processor, address, pixels);
    image.resize(std::size_t{width} * height);
    for (std::uint32_t row = 0; row < height; ++row) std::copy_n(&plane[row * pitch], width, &image[row * width]);
  }
};

}  // namespace

Measured<Result> device_phases(Processor& processor, const Program& program, const Job& job,
                               const RunOptions& options) {
  check(job);
  const Planes planes(job.frames.front(), processor.geometry());
  const auto count = static_cast<std::uint32_t>(job.frames.size());
  WindowPlan plan;
  twistor_phase_parameters parameters{.frames = plan.take(std::uint64_t{count} * planes.bytes()),
                                      .frame_count = count,
                                      .frame_bytes = planes.bytes(),
                                      .width = planes.width,
                                      .height = planes.height,
                                      .given_range = static_cast<std::uint32_t>(job.least_range),
                                      .faintest_range = static_cast<std::uint32_t>(faintest_range(job)),
                                      .are_given = job.shifts.empty() ? 0U : 1U,
                                      .squared_tolerance = std::bit_cast<std::uint32_t>(squared_tolerance(job)),
                                      .iteration_limit = job.iteration_limit,
                                      .starting_shifts = {}};
  for (std::uint32_t* word = parameters.starting_shifts; const Vector& shift : starting_shifts(job)) {
    *word++ = std::bit_cast<std::uint32_t>(shift.x);
    *word++ = std::bit_cast<std::uint32_t>(shift.y);
  }
  const auto frame_address = [&](std::uint32_t frame) { return parameters.frames + frame * planes.bytes(); };

  processor.load(program);
  processor.allocate(plan.bytes());
  for (std::uint32_t n = 0; n < count; ++n) write_records(processor, frame_address(n), planes.padded(job.frames[n]));
  write_parameters(processor, parameters);
  const RunStats stats = processor.run(options);

  const auto findings = read_parameters<twistor_phase_findings>(processor, "findings");
  Result result{static_cast<Status>(findings.status), findings.iterations, static_cast<int>(findings.least_range),
                findings.stray};
  for (std::size_t n = 0; n < count; ++n) {
    result.shifts.push_back(
        {std::bit_cast<float>(findings.shifts[2 * n]), std::bit_cast<float>(findings.shifts[2 * n + 1])});
  }
  if (result.status == Status::kGood) {
    planes.read(processor, frame_address(0), result.phases);
    planes.read(processor, frame_address(1), result.modulations);
    planes.read(processor, frame_address(2), result.mask);
  }
  return {std::move(result), stats};
}

}  // namespace twistor::phase
