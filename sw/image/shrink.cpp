#include <algorithm>

#include "image/image.hpp"

namespace twistor {
namespace {

// Calls add(old, weight) for the old pixels under a new one. The weights add up to `old_size`.
template <typename Add>
void for_each_covered(std::uint64_t pixel, std::uint64_t old_size, std::uint64_t new_size, Add add) {
  const std::uint64_t from = pixel * old_size;
  const std::uint64_t to = from + old_size;
  for (std::uint64_t old = from / new_size; old * new_size < to; ++old) {
    add(old, std::min(to, (old + 1) * new_size) - std::max(from, old * new_size));
  }
}

}  // namespace

Image shrink(const Image& image, int max_side) {
  const std::int64_t longer = std::max(image.width, image.height);
  if (longer <= max_side) return image;
  const auto scaled = [&](std::int64_t side) {
    return std::max(1, static_cast<int>((side * max_side + longer / 2) / longer));
  };
  Image small{scaled(image.width), scaled(image.height), {}};
  const auto old_width = static_cast<std::uint64_t>(image.width);
  const auto old_height = static_cast<std::uint64_t>(image.height);
  const auto width = static_cast<std::uint64_t>(small.width);
  const auto height = static_cast<std::uint64_t>(small.height);
  const std::uint64_t area = old_width * old_height;

  small.pixels.reserve(width * height);
  for (std::uint64_t y = 0; y < height; ++y) {
    std::vector<std::uint64_t> columns(old_width);
    for_each_covered(y, old_height, height, [&](std::uint64_t row, std::uint64_t weight) {
      for (std::uint64_t x = 0; x < old_width; ++x) columns[x] += weight * image.pixels[row * old_width + x];
    });
    for (std::uint64_t x = 0; x < width; ++x) {
      std::uint64_t sum = area / 2;
      for_each_covered(x, old_width, width,
                       [&](std::uint64_t old, std::uint64_t weight) { sum += weight * columns[old]; });
      small.pixels.push_back(static_cast<std::uint8_t>(sum / area));
    }
  }
  return small;
}

}  // namespace twistor
