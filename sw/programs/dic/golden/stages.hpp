// The golden model of image correlation, a function per stage.
#pragma once

#include <optional>

#include "programs/dic/dic.hpp"
#include "programs/wide_numbers.hpp"

namespace twistor::dic::golden {

using namespace twistor::golden;

struct Subset {
  int x = 0;
  int y = 0;
  int half = 0;
};

using Plane = std::vector<Wide>;  // a value for each pixel of a subset

inline Wide grey(const Image& image, int x, int y) { return image.pixels.begin()[std::ptrdiff_t{y} * image.width + x]; }

// The whole-pixel shift with the least zero-mean sum of squared differences, over every second row.
std::array<int, 2> search(const Job& job, Subset subset);

// The cubic B-spline through an image's pixels.
class Spline {
 public:
  explicit Spline(const Image& image);

  // Nothing if the warp leaves the image, or is beyond what a PE's strip holds.
  [[nodiscard]] std::optional<Plane> warped(Subset subset, const Warp& warp) const;

 private:
  [[nodiscard]] Wide at(Wide x, Wide y) const;

  int width_;
  int height_;
  std::vector<std::int16_t> coefficients_;
};

}  // namespace twistor::dic::golden
