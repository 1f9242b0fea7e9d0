#include <cmath>

#include "programs/dic/golden/stages.hpp"

namespace twistor::dic::golden {
namespace {

constexpr int kRadius = 6;

// The filter whose result the B-spline's own blur turns back into the pixels. Its taps add up to `unit`.
template <typename Line>
Wide sharpened(Line line, int place, int size, double unit) {
  Wide sum = line(place) * static_cast<Wide>(unit);
  double tap = unit * std::sqrt(3);
  for (int k = 1; k <= kRadius; ++k) {
    tap *= std::sqrt(3) - 2;
    sum += std::lround(tap) * (line(std::max(place - k, 0)) + line(std::min(place + k, size - 1)) - 2 * line(place));
  }
  return sum;
}

// They add up to exactly 6 * 8192, and their centre of gravity is the place, so rounding does not show on an even
// ground.
std::array<Wide, 4> spline_weights(Wide place) {
  const auto cube = [](Wide t) { return round_shift(round_shift(t, 3) * (t * t >> 16), 16); };
  const Wide t = place & 65535;
  const Wide first = cube(65535 - t);
  const Wide last = cube(t);
  const Wide line = round_shift(3 * t, 2);
  return {first, 49152 - line - 2 * first + last, line + first - 2 * last, last};
}

// One coordinate of a warp, in pixels / 65536.
struct Coordinate {
  Wide centre;
  Wide along;
  Wide across;
  int half;

  [[nodiscard]] Wide at(int x, int y) const { return centre + along * x + across * y; }
  [[nodiscard]] bool is_reasonable() const { return std::max(std::abs(along), std::abs(across)) < 16 * 65536; }

  // The spline needs one pixel before a place, and two after.
  [[nodiscard]] bool stays_within(int side) const {
    const Wide reach = half * (std::abs(along) + std::abs(across));
    return (centre - reach) >> 16 >= 1 && (centre + reach) >> 16 < side - 2;
  }
};

}  // namespace

// The coefficients are in samples / 4, which leaves room for their overshoot.
Spline::Spline(const Frame& frame) : width_(frame.bytes.width), height_(frame.bytes.height) {
  std::vector<Wide> row(static_cast<std::size_t>(width_));
  for (int y = 0; y < height_; ++y) {
    for (int x = 0; x < width_; ++x) {
      row.begin()[x] = round_shift(sharpened([&](int n) { return sample(frame, x, n); }, y, height_, 16384), 16);
    }
    for (int x = 0; x < width_; ++x) {
      const Wide sum = sharpened([&](int n) { return row.begin()[n]; }, x, width_, 65536);
      coefficients_.push_back(static_cast<std::int16_t>(saturate(round_shift(sum, 16), 16)));
    }
  }
}

Wide Spline::at(Wide x, Wide y) const {
  const std::array across = spline_weights(x);
  auto corner = ((y >> 16) - 1) * width_ + (x >> 16) - 1;
  Wide sum = 0;
  for (const Wide weight : spline_weights(y)) {
    Wide along = 0;
    for (std::size_t n = 0; n < across.size(); ++n)
      along += across.at(n) * coefficients_[static_cast<std::size_t>(corner) + n];
    sum += 2 * weight * round_shift(along, 16);
    corner += width_;
  }
  return saturate(round_shift(sum, 16), 16);
}

std::optional<Plane> Spline::warped(const Start& start, const Warp& warp) const {
  const Subset subset = start.subset;
  const Coordinate x{Wide{subset.x + start.shift.dx} * 65536 + (warp[0] >> 4), warp[1] >> 4, warp[2] >> 4, subset.half};
  const Coordinate y{Wide{subset.y + start.shift.dy} * 65536 + (warp[3] >> 4), warp[4] >> 4, warp[5] >> 4, subset.half};
  if (!x.is_reasonable() || !y.is_reasonable() || !x.stays_within(width_) || !y.stays_within(height_))
    return std::nullopt;
  Plane plane;
  for (int j = -subset.half; j <= subset.half; ++j) {
    for (int i = -subset.half; i <= subset.half; ++i) plane.push_back(at(x.at(i, j), y.at(i, j)));
  }
  return plane;
}

}  // namespace twistor::dic::golden
