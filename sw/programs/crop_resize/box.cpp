#include <fmt/format.h>

#include <cmath>
#include <stdexcept>

#include "programs/crop_resize/crop_resize.hpp"

namespace twistor::crop_resize {
namespace {

constexpr double kFarthestEdge = 16000;  // so that a box's length fits 32 bits

std::int32_t checked_edge(double pixels) {
  if (std::abs(pixels) > kFarthestEdge) {
    throw std::invalid_argument(fmt::format("a box has an edge at {}, beyond {} pixels", pixels, kFarthestEdge));
  }
  return static_cast<std::int32_t>(std::lround(pixels * kPixel));
}

Extent make_extent(double first, double second, const Notation& notation, int side) {
  const double unit = notation.scale * (notation.normalised ? side - 1 : 1);
  if (!notation.has_centre) return {checked_edge(first * unit), checked_edge(second * unit)};
  return {checked_edge((first - second / 2) * unit), checked_edge((first + second / 2) * unit)};
}

}  // namespace

Box make_box(const std::array<double, 4>& numbers, const Notation& notation, std::size_t image, const Image& plane) {
  const std::size_t x = notation.height_first ? 1 : 0;
  const std::size_t y = 1 - x;
  return {image, make_extent(numbers.at(x), numbers.at(x + 2), notation, plane.width),
          make_extent(numbers.at(y), numbers.at(y + 2), notation, plane.height)};
}

}  // namespace twistor::crop_resize
