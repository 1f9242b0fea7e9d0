// A frame at a pixel is A + B cos(shift - theta), and the phase is -theta.

#include <array>
#include <cmath>
#include <numbers>
#include <optional>

#include "programs/phase/phase.hpp"
#include "programs/wide_numbers.hpp"

namespace twistor::phase {
namespace {

using namespace golden;

constexpr Wide kUnit = 16384;
constexpr double kTurn = 2 * std::numbers::pi;

struct Vector {
  Wide x = 0;
  Wide y = 0;
};
using Vectors = std::vector<Vector>;  // one for each frame

// The sums of (cos t, sin t, 1) times each of (cos t, sin t, 1, y of frame 0, y of frame 1, ...).
constexpr std::size_t kFactors = 3;
constexpr std::size_t kPlanes = kFactors + kMaxFrames;
using Sums = std::vector<Wide>;

Vectors normalised_vectors(const Vectors& vectors) {
  std::vector<Wide> numbers;
  for (const Vector& vector : vectors) numbers.insert(numbers.end(), {vector.x, vector.y});
  numbers = normalised(numbers, 30);
  Vectors result;
  for (std::size_t n = 0; n < numbers.size(); n += 2) result.push_back({numbers[n], numbers[n + 1]});
  return result;
}

// Least squares for y = a + b cos t + c sin t. Gives (b, c) on some common scale, or nothing if t hardly varies.
std::optional<Vectors> fit_sinusoids(const Sums& wide, std::size_t frames) {
  const Sums sums = normalised(wide, 30);
  const auto covariance = [&](std::size_t factor, std::size_t plane) {
    const Wide plane_sum = plane < kFactors ? sums[plane * kPlanes + 2] : sums[2 * kPlanes + plane];
    return sums[2 * kPlanes + 2] * sums[factor * kPlanes + plane] - sums[factor * kPlanes + 2] * plane_sum;
  };
  const std::vector<Wide> matrix = normalised({covariance(0, 0), covariance(1, 1), covariance(0, 1)}, 30);
  const Wide cc = matrix[0];
  const Wide ss = matrix[1];
  const Wide cs = matrix[2];
  if (cc * ss - cs * cs < Wide{1} << 40) return std::nullopt;

  Vectors fits;
  for (std::size_t n = 0; n < frames; ++n) fits.push_back({covariance(0, kFactors + n), covariance(1, kFactors + n)});
  fits = normalised_vectors(fits);
  for (Vector& fit : fits) fit = {ss * fit.x - cs * fit.y, cc * fit.y - cs * fit.x};
  return normalised_vectors(fits);
}

struct Shift {
  std::uint32_t angle = 0;
  Vector unit;
};

// CORDIC turns the vector onto the x axis, and a unit vector the other way.
Shift to_shift(Vector vector) {
  constexpr int kSteps = 20;
  double gain = 1;
  for (int step = 0; step < kSteps; ++step) gain *= std::sqrt(1 + std::pow(4, -step));
  vector = {vector.x >> 2, vector.y >> 2};
  Vector unit{std::lround(0x1p28 / gain), 0};
  Wide angle = 0;
  if (vector.x < 0) {
    vector = {-vector.x, -vector.y};
    unit.x = -unit.x;
    angle = Wide{1} << 31;
  }
  for (int step = 0; step < kSteps; ++step) {
    const Wide sign = vector.y < 0 ? -1 : 1;
    vector = {vector.x + sign * (vector.y >> step), vector.y - sign * (vector.x >> step)};
    unit = {unit.x - sign * (unit.y >> step), unit.y + sign * (unit.x >> step)};
    angle += sign * std::lround(0x1p32 * std::atan(std::ldexp(1, -step)) / kTurn);
  }
  return {static_cast<std::uint32_t>(angle), {unit.x >> 14, unit.y >> 14}};
}

// Steps that grow, since even ones would be blind to shifts of twice their size.
Shift first_guess(double frame) {
  const double angle = kTurn * frame * (0.21 + 0.07 * frame);
  return to_shift({std::lround(0x1p29 * std::cos(angle)), std::lround(0x1p29 * std::sin(angle))});
}

// The weights that fit a pixel over the frames are the fits of "1 in this frame, 0 in the others".
std::optional<Vectors> frame_weights(const std::vector<Shift>& shifts) {
  Sums sums(kFactors * kPlanes);
  for (std::size_t frame = 0; frame < shifts.size(); ++frame) {
    const std::array factors{shifts[frame].unit.x, shifts[frame].unit.y, kUnit};
    for (std::size_t n = 0; n < kFactors; ++n) {
      for (std::size_t m = n; m < kFactors; ++m) sums[n * kPlanes + m] += factors.at(n) * factors.at(m) >> 4;
      sums[n * kPlanes + kFactors + frame] = factors.at(n) * kUnit >> 4;
    }
  }
  std::optional<Vectors> fits = fit_sinusoids(sums, shifts.size());
  if (!fits) return std::nullopt;

  // Their magnitudes add up to under 2^16, and the first frame's make each sum exactly zero.
  Wide total = 0;
  for (const Vector& fit : *fits) total += (std::max(fit.x, ~fit.x) >> 4) + (std::max(fit.y, ~fit.y) >> 4);
  const int excess = bits_needed({total}) + 4 - 16;
  Vectors weights(1);
  for (std::size_t frame = 1; frame < shifts.size(); ++frame) {
    weights.push_back({round_shift((*fits)[frame].x, excess), round_shift((*fits)[frame].y, excess)});
    weights[0] = {weights[0].x - weights.back().x, weights[0].y - weights.back().y};
  }
  return weights;
}

// (cos theta, sin theta) of a pixel, brought to kUnit by a table and three steps of Newton's method.
Vector fit_pixel(const Job& job, const Vectors& weights, std::size_t pixel) {
  Vector sum;
  for (std::size_t frame = 0; frame < weights.size(); ++frame) {
    const Wide grey = job.frames[frame].pixels[pixel];
    sum = {sum.x + grey * weights[frame].x, sum.y + grey * weights[frame].y};
  }
  Vector fit{saturate(round_shift(sum.x, 8), 16), saturate(round_shift(sum.y, 8), 16)};
  const Wide cell = saturate(std::max(std::abs(fit.x), std::abs(fit.y)), 16) / 32;
  const Wide scale = std::min(65535L, std::lround(0.85 * kUnit * 8 / (static_cast<double>(cell) + 0.5)));
  fit = {round_shift(fit.x * scale, 8), round_shift(fit.y * scale, 8)};
  for (int step = 0; step < 3; ++step) {
    const Wide factor = 8 * (3 * Wide{4096} - round_shift(fit.x * fit.x + fit.y * fit.y, 16));
    fit = {round_shift(fit.x * factor, 16), round_shift(fit.y * factor, 16)};
  }
  return fit;
}

// In turns / 65536. Up to 45 degrees, the polynomial is within 0.0002 of the arc sine.
Wide angle_of(Vector unit) {
  const auto term = [](double radians) { return std::lround(radians * 65536 / kTurn); };
  const Wide side = 2 * std::min(std::abs(unit.x), std::abs(unit.y));
  const auto times_side = [side](Wide value) { return round_shift(value * side, 16); };
  const Wide cubic = round_shift(times_side(2 * side) * term(4 * 0.1455), 16) + term(2 * 0.1452);
  Wide angle = 2 * times_side(times_side(2 * times_side(cubic)) + term(1.0015));
  if (std::abs(unit.x) < std::abs(unit.y)) angle = 0x4000 - angle;
  if (unit.x < 0) angle = 0x8000 - angle;
  return unit.y < 0 ? -angle : angle;
}

std::vector<Wide> pixel_ranges(const Job& job) {
  std::vector<Wide> ranges(job.frames.front().pixels.size());
  for (std::size_t pixel = 0; pixel < ranges.size(); ++pixel) {
    const auto grey = [pixel](const Image& frame) { return frame.pixels[pixel]; };
    const auto [lowest, highest] = std::ranges::minmax_element(job.frames, {}, grey);
    ranges[pixel] = grey(*highest) - grey(*lowest);
  }
  return ranges;
}

// 0.4 of the mean range, in which each pixel counts by its range.
int chosen_least_range(const std::vector<Wide>& ranges) {
  std::vector<Wide> sums(2);
  for (const Wide range : ranges) sums = {sums[0] + range * range, sums[1] + range};
  sums = normalised(sums, 30);
  return sums[1] == 0 ? 1 : static_cast<int>(sums[0] / (2 * sums[1] + sums[1] / 2) + 1);
}

Sums sums_over_pixels(const Job& job, const Vectors& weights, const std::vector<std::uint8_t>& mask) {
  Sums sums(kFactors * kPlanes);
  for (std::size_t pixel = 0; pixel < mask.size(); ++pixel) {
    if (mask[pixel] == 0) continue;
    const Vector unit = fit_pixel(job, weights, pixel);
    std::array<Wide, kPlanes> planes{unit.x, unit.y, kUnit};
    for (std::size_t frame = 0; frame < weights.size(); ++frame)
      planes.at(kFactors + frame) = job.frames[frame].pixels[pixel];
    for (std::size_t n = 0; n < sums.size(); ++n) sums[n] += planes.at(n / kPlanes) * planes.at(n % kPlanes);
  }
  return sums;
}

// Replaces the shifts, and returns the most that one has moved against the first.
Wide update(std::vector<Shift>& shifts, const Vectors& fits) {
  const std::vector<Shift> before = shifts;
  std::ranges::transform(fits, shifts.begin(), to_shift);
  Wide most = 0;
  for (std::size_t n = 0; n < shifts.size(); ++n) {
    const Wide moved = wrap((before[n].angle - before[0].angle) - (shifts[n].angle - shifts[0].angle), 32);
    most = std::max({most, moved, ~moved});
  }
  return most;
}

}  // namespace

Result golden_phases(const Job& job) {
  const std::vector<Wide> ranges = pixel_ranges(job);
  Result result{Status::kUnconverged, 0, job.least_range != 0 ? job.least_range : chosen_least_range(ranges)};
  for (const Wide range : ranges) result.mask.push_back(range >= result.least_range ? 1 : 0);

  std::vector<Shift> shifts;
  while (shifts.size() < job.frames.size()) shifts.push_back(first_guess(static_cast<double>(shifts.size())));
  std::optional<Vectors> weights = frame_weights(shifts);
  while (weights && result.status != Status::kConverged && result.iterations < job.iteration_limit) {
    const std::optional<Vectors> fits = fit_sinusoids(sums_over_pixels(job, *weights, result.mask), shifts.size());
    if (!fits) return {};
    if (update(shifts, *fits) <= job.tolerance) result.status = Status::kConverged;
    weights = frame_weights(shifts);
    ++result.iterations;
  }
  if (!weights) return {};

  const Wide first = shifts[0].angle;
  const Wide direction = wrap(shifts[1].angle - first, 32) < 0 ? -1 : 1;
  for (const Shift& shift : shifts)
    result.shifts.push_back(static_cast<std::uint32_t>(direction * (shift.angle - first)));
  for (std::size_t pixel = 0; pixel < ranges.size(); ++pixel) {
    const Wide theta = angle_of(fit_pixel(job, *weights, pixel));
    result.phases.push_back(static_cast<std::int16_t>(direction * ((first >> 16) - theta)));
  }
  return result;
}

}  // namespace twistor::phase
