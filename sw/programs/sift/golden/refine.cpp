#include <bit>

#include "programs/sift/golden/fixed.hpp"
#include "programs/sift/golden/stages.hpp"

namespace twistor::sift::golden {
namespace {

using Vector = std::array<int, 3>;
using Symmetric = std::array<int, 6>;  // xx, yy, ss, xy, xs, ys

// Scales the matrix up by the power of two that brings its largest magnitude into 16384..32767, and returns that.
int normalise(Symmetric& matrix) {
  const int largest = magnitude(std::ranges::max(matrix, {}, magnitude));
  const int factor = 32768 >> std::bit_width(static_cast<unsigned>(largest));
  for (int& entry : matrix) {
    entry *= factor;
  }
  return factor;
}

Symmetric adjugate(const Symmetric& matrix) {
  const auto [xx, yy, ss, xy, xs, ys] = matrix;
  const auto cross = [](Wide a, Wide b, Wide c, Wide d) { return saturated(rounded(a * b - c * d, 16)); };
  return {cross(yy, ss, ys, ys), cross(xx, ss, xs, xs), cross(xx, yy, xy, xy),
          cross(xs, ys, xy, ss), cross(xy, ys, xs, yy), cross(xy, xs, xx, ys)};
}

int dot(const Vector& a, const Vector& b) {
  return saturated(rounded(Wide{a[0]} * b[0] + Wide{a[1]} * b[1] + Wide{a[2]} * b[2], 16));
}

Vector row(const Symmetric& matrix, std::size_t index) {
  const auto [xx, yy, ss, xy, xs, ys] = matrix;
  return std::array<Vector, 3>{{{xx, xy, xs}, {xy, yy, ys}, {xs, ys, ss}}}[index];
}

// The ratio of the principal curvatures is too large when determinant / trace^2 is too small.
bool lies_on_edge(const Symmetric& curvature, int threshold) {
  const auto [xx, yy, ss, xy, xs, ys] = curvature;
  const Wide mean = (xx + yy) >> 1;
  return Wide{xx} * yy - Wide{xy} * xy < mean * scaled(mean, threshold);
}

// The way to the top of the fitted quadratic in units of 1 / 16384, unless a part of it is 2 or more. The fit is poor
// that far from its pixel, so the way is shortened until no part is over 3/4.
std::optional<Vector> solve(const Symmetric& curvature, const Vector& slope) {
  Symmetric inverse = adjugate(curvature);
  normalise(inverse);
  const int determinant = dot(row(curvature, 0), row(inverse, 0));
  const Vector numerators{dot(row(inverse, 0), slope), dot(row(inverse, 1), slope), dot(row(inverse, 2), slope)};
  const int farthest = std::max({magnitude(numerators[0]), magnitude(numerators[1]), magnitude(numerators[2])});
  if (farthest >= 2 * magnitude(determinant)) {
    return std::nullopt;
  }
  const int denominator = std::max(magnitude(determinant), saturated(scaled(farthest, nearest(65536 / 0.75))));
  Vector offset{};
  std::ranges::transform(numerators, offset.begin(), [&](int numerator) {
    const int length = rounded(quotient(magnitude(numerator), denominator), 1);
    return (numerator < 0) == (determinant < 0) ? -length : length;
  });
  return offset;
}

}  // namespace

int sigma_of(int scale) { return nearest(4096 * kBaseSigma * std::pow(2, (scale / 64.0 - 0.5) / kScales)); }

std::optional<Point> refine(const Octave& octave, const Candidate& candidate, const Thresholds& thresholds) {
  Symmetric curvature = candidate.curvature;
  const Wide factor = normalise(curvature);
  Vector slope = candidate.slope;
  for (int& entry : slope) {
    entry = saturated(2 * factor * entry);
  }
  const std::optional<Vector> offset = solve(curvature, slope);
  if (!offset || lies_on_edge(curvature, thresholds.edge)) {
    return std::nullopt;
  }
  const auto [dx, dy, ds] = *offset;
  const int contrast = magnitude(Wide{candidate.value} + dot(candidate.slope, *offset));
  if (contrast <= thresholds.contrast) {
    return std::nullopt;
  }
  const int scale = rounded(Wide{16384} * candidate.level + ds + 8192, 8);
  return Point{.feature = {.contrast = static_cast<std::uint16_t>(contrast),
                           .octave = static_cast<std::int16_t>(octave.number),
                           .y = static_cast<std::uint16_t>(candidate.y),
                           .x = static_cast<std::uint16_t>(candidate.x),
                           .level = static_cast<std::uint16_t>(candidate.level),
                           .y_offset = static_cast<std::int16_t>(dy),
                           .x_offset = static_cast<std::int16_t>(dx),
                           .sigma = static_cast<std::uint16_t>(sigma_of(scale))},
               .scale = scale};
}

}  // namespace twistor::sift::golden
