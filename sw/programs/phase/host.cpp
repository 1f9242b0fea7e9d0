#include <algorithm>
#include <bit>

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

  [[nodiscard]] Buffer padded(const std::vector<DeepImage>& frames) const {
    std::vector<std::uint16_t> planes(frames.size() * pixels);
    for (std::size_t n = 0; n < frames.size(); ++n) {
      for (std::uint32_t row = 0; row < height; ++row) {
        std::copy_n(&frames[n].pixels[row * width], width, &planes[n * pixels + row * pitch]);
      }
    }
    return Buffer::of(planes, {frames.size(), pixels});
  }

  template <typename Pixel>
  void read(Session& session, const Buffer& frames, std::size_t number, std::vector<Pixel>& image) const {
    const auto plane = session.read<std::uint16_t>(frames.part(2 * number * pixels, Form::of<std::uint16_t>({pixels})));
    image.resize(std::size_t{width} * height);
    for (std::uint32_t row = 0; row < height; ++row) std::copy_n(&plane[row * pitch], width, &image[row * width]);
  }
};

}  // namespace

Result device_phases(Session& session, const Job& job) {
  check(job);
  const Planes planes(job.frames.front(), session.processor().geometry());
  const Buffer frames = planes.padded(job.frames);
  std::vector<std::uint32_t> shifts;
  for (const Vector& shift : starting_shifts(job)) {
    shifts.insert(shifts.end(), {std::bit_cast<std::uint32_t>(shift.x), std::bit_cast<std::uint32_t>(shift.y)});
  }
  const Reply reply =
      session.run("phase", {{{"frames", frames}},
                            {{"frame_bytes", 2 * planes.pixels},
                             {"width", planes.width},
                             {"height", planes.height},
                             {"given_range", job.least_range},
                             {"faintest_range", faintest_range(job)},
                             {"are_given", !job.shifts.empty()},
                             {"squared_tolerance", std::bit_cast<std::uint32_t>(squared_tolerance(job))},
                             {"iteration_limit", job.iteration_limit},
                             {"starting_shifts", shifts}}});

  const auto findings = reply.block<twistor_phase_findings>(TWISTOR_PHASE_FINDINGS_ADDRESS);
  Result result{static_cast<Status>(findings.status), findings.iterations, static_cast<int>(findings.least_range),
                findings.stray, std::bit_cast<float>(findings.phase_noise)};
  for (std::size_t n = 0; n < job.frames.size(); ++n) {
    result.shifts.push_back(
        {std::bit_cast<float>(findings.shifts[2 * n]), std::bit_cast<float>(findings.shifts[2 * n + 1])});
  }
  if (result.status == Status::kGood) {
    planes.read(session, frames, 0, result.phases);
    planes.read(session, frames, 1, result.modulations);
    planes.read(session, frames, 2, result.mask);
  }
  return result;
}

}  // namespace twistor::phase
