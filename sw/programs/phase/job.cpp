// What goes into a job and comes out of it, in the user's terms.

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <numbers>
#include <stdexcept>

#include "isa/transformed.hpp"
#include "programs/phase/phase.hpp"

namespace twistor::phase {
namespace {

constexpr double kTurn = 2 * std::numbers::pi;

std::vector<double> angles_of(const std::vector<Vector>& shifts) {
  return transformed(shifts,
                     [](Vector shift) { return std::fmod(std::atan2(double{shift.y}, shift.x) + kTurn, kTurn); });
}

std::string frame_name(const Job& job, std::size_t frame) {
  return frame < job.names.size() ? job.names[frame] : fmt::format("frame {}", frame + 1);
}

std::string cause(const Job& job, const Result& result) {
  const bool are_given = !job.shifts.empty();
  switch (result.status) {
    case Status::kUnconverged:
      return fmt::format("the shifts did not converge in {} iterations", result.iterations);
    case Status::kTooFewShifts:
      if (are_given) return "too few different shifts: three of them must lie well apart, in radians";
      return "too few different shifts: the frames are repeated or opposite, or show too little of a fringe";
    case Status::kStrayFrame:
      return fmt::format("{} does not fit the other frames{}", frame_name(job, result.stray_frame - 1),
                         are_given ? " with the given shifts" : "");
    case Status::kUncertain:
      return "the frames do not fix the shifts, as too few differ for light this noisy or uneven: give the shifts, or "
             "more frames";
    case Status::kOtherShifts:
      return fmt::format("the frames do not fit the given shifts, but {:.2f}",
                         fmt::join(angles_of(result.shifts), ","));
    case Status::kFlicker:
      return "the light may have flickered: the frames differ in brightness, and no fringes explain that";
    default:
      if (are_given) return "the frames have no fringes above the noise, or do not fit the given shifts in radians";
      return "the frames have no fringes above the noise, or do not all show the same ones";
  }
}

}  // namespace

void check(const Job& job) {
  const std::size_t count = job.frames.size();
  if (count < kMinFrames || count > kMaxFrames) {
    throw UsageError(fmt::format("there must be {} to {} frames, not {}", kMinFrames, kMaxFrames, count));
  }
  if (!job.shifts.empty() && job.shifts.size() != count) {
    throw UsageError(fmt::format("there are {} shifts for {} frames", job.shifts.size(), count));
  }
  if (!std::ranges::all_of(job.shifts, [](double shift) { return std::isfinite(shift); })) {
    throw std::invalid_argument("a shift is not a finite number");
  }
  const DeepImage& first = job.frames.front();
  if (first.pixels.empty() || std::max(first.width, first.height) > kMaxSide) {
    throw std::invalid_argument(
        fmt::format("the frames are {}x{}, but a side must be 1 to {}", first.width, first.height, kMaxSide));
  }
  for (std::size_t n = 1; n < job.frames.size(); ++n) {
    const DeepImage& frame = job.frames[n];
    if (frame.width == first.width && frame.height == first.height) continue;
    throw std::invalid_argument(fmt::format("{}: the frame is {}x{}, but the first is {}x{}", frame_name(job, n),
                                            frame.width, frame.height, first.width, first.height));
  }
}

std::vector<Vector> starting_shifts(const Job& job) {
  std::vector<Vector> shifts;
  for (std::size_t frame = 0; frame < job.frames.size(); ++frame) {
    // The guess has steps that grow, since even ones would be blind to shifts of twice their size.
    const auto n = static_cast<double>(frame);
    const double angle = job.shifts.empty() ? kTurn * n * (0.21 + 0.07 * n) : job.shifts[frame];
    // Rounding keeps the last bit of a library's sine out of the result.
    const auto rounded = [](double value) { return static_cast<float>(std::round(value * 0x1p22) * 0x1p-22); };
    shifts.push_back({rounded(std::cos(angle)), rounded(std::sin(angle))});
  }
  return shifts;
}

int faintest_range(const Job& job) {
  constexpr double kFewestLevels = 16;  // a smaller span is one of real numbers
  const double span = job.frames.front().span;
  return span < kFewestLevels ? 2 : std::max(2, static_cast<int>(0.4 * 2 * 65535 / span));
}

float squared_tolerance(const Job& job) {
  constexpr double kResolution = 1e-5;  // of the arithmetic
  const double tolerance = job.shifts.empty() ? std::max(job.tolerance, kResolution) : 0.02;
  return static_cast<float>(tolerance * tolerance);
}

void require_good(const Job& job, const Result& result) {
  if (result.status != Status::kGood) throw std::runtime_error(cause(job, result));
}

std::vector<double> shift_radians(const Job& job, const Result& result) {
  return job.shifts.empty() ? angles_of(result.shifts) : job.shifts;
}

std::vector<float> phase_radians(const Result& result) {
  return transformed(result.phases, [](int turns) { return static_cast<float>(turns * kTurn / 65536); });
}

std::vector<float> modulation_levels(const Result& result, double span) {
  return transformed(result.modulations, [span](int level) { return static_cast<float>(level * span / 65535); });
}

}  // namespace twistor::phase
