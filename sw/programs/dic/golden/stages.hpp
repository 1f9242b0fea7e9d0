// The golden model of image correlation, a function per stage.
#pragma once

#include <optional>

#include "programs/dic/correlator.hpp"
#include "programs/wide_numbers.hpp"

namespace twistor::dic::golden {

using namespace twistor::golden;

using Plane = std::vector<Wide>;  // a value for each pixel of a subset

inline Wide sample(const Frame& frame, int x, int y) {
  return frame.samples.begin()[std::ptrdiff_t{y} * frame.bytes.width + x];
}

// Over every second row of the subset. Of equals, the first in reading order wins.
Shift search(const Image& reference, const Image& searched, const Search& task);

// The cubic B-spline through an image's samples.
class Spline {
 public:
  explicit Spline(const Frame& frame);

  // In samples * 9 / 32. Nothing if the warp leaves the image, or is beyond reason.
  [[nodiscard]] std::optional<Plane> warped(const Start& start, const Warp& warp) const;

 private:
  [[nodiscard]] Wide at(Wide x, Wide y) const;

  int width_;
  int height_;
  std::vector<std::int16_t> coefficients_;
};

Fit refine(const Frame& reference, const Spline& target, const Start& start);

}  // namespace twistor::dic::golden
