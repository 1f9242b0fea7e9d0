#include <cmath>

#include "programs/dic/golden/stages.hpp"

namespace twistor::dic::golden {
namespace {

constexpr int kRadius = 6;
constexpr Wide kStripWords = 1208;

// The filter whose result the B-spline's own blur turns back into the pixels. Its taps add up to `unit`.
template <typename Sample>
Wide sharpened(Sample sample, int place, int size, double unit) {
  Wide sum = sample(place) * static_cast<Wide>(unit);
  double tap = unit * std::sqrt(3);
  for (int k = 1; k <= kRadius; ++k) {
    tap *= std::sqrt(3) - 2;
    sum +=
        std::lround(tap) * (sample(std::max(place - k, 0)) + sample(std::min(place + k, size - 1)) - 2 * sample(place));
  }
  return sum;
}

// They add up to 6 * 4096.
std::array<Wide, 4> spline_weights(Wide place) {
  const auto outer = [](Wide t) { return round_shift(round_shift(t, 4) * (t * t >> 16), 16); };
  const auto inner = [](Wide t, Wide s) {
    return 16384 + round_shift(round_shift(-3 * (s + 65535), 4) * (t * t >> 16), 16);
  };
  const Wide t = place & 65535;
  const Wide s = 65535 - t;
  return {outer(s), inner(t, s), inner(s, t), outer(t)};
}

// One coordinate of a warp, in pixels / 65536.
struct Coordinate {
  Wide centre;
  Wide along;
  Wide across;
  int half;

  [[nodiscard]] Wide at(int x, int y) const { return centre + along * x + across * y; }
  [[nodiscard]] Wide strip_pixels() const { return (2 * half * std::abs(along) + 65535) / 65536 + 4; }
  [[nodiscard]] bool is_reasonable() const { return std::max({std::abs(along), across, ~across}) < 2 * 65536; }
  [[nodiscard]] bool strip_fits(int y, int side) const {
    const Wide start = (std::min(at(-half, y), at(half, y)) >> 16) - 1;
    return start >= 0 && start + strip_pixels() <= side;
  }
};

}  // namespace

// About the middle grey, in grey levels / 64.
Spline::Spline(const Image& image) : width_(image.width), height_(image.height) {
  std::vector<Wide> row(static_cast<std::size_t>(width_));
  for (int y = 0; y < height_; ++y) {
    for (int x = 0; x < width_; ++x) {
      row.begin()[x] = round_shift(sharpened([&](int n) { return grey(image, x, n) - 128; }, y, height_, 16384), 8);
    }
    for (int x = 0; x < width_; ++x) {
      const Wide sum = sharpened([&](int n) { return row.begin()[n]; }, x, width_, 65536);
      coefficients_.push_back(static_cast<std::int16_t>(saturate(round_shift(sum, 16), 16)));
    }
  }
}

// In grey levels / 18.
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
  return round_shift(sum, 16);
}

std::optional<Plane> Spline::warped(Subset subset, const Warp& warp) const {
  const Coordinate x{Wide{subset.x} * 65536 + (warp[0] >> 4), warp[1] >> 4, warp[2] >> 4, subset.half};
  const Coordinate y{Wide{subset.y} * 65536 + (warp[3] >> 4), warp[4] >> 4, warp[5] >> 4, subset.half};
  if (!x.is_reasonable() || !y.is_reasonable() || x.strip_pixels() * y.strip_pixels() > kStripWords)
    return std::nullopt;
  Plane plane;
  for (int j = -subset.half; j <= subset.half; ++j) {
    if (!x.strip_fits(j, width_) || !y.strip_fits(j, height_)) return std::nullopt;
    for (int i = -subset.half; i <= subset.half; ++i) plane.push_back(at(x.at(i, j), y.at(i, j)));
  }
  return plane;
}

}  // namespace twistor::dic::golden
