#include "image/stored_image.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <stdexcept>
#include <utility>

namespace twistor {
namespace {

constexpr std::uint64_t kMaxMegapixels = 256;

}  // namespace

void turn_upright(StoredImage& image) {
  const int orientation = std::exchange(image.orientation, 1);
  if (orientation < 2 || orientation > 8) return;
  const bool transposed = orientation > 4;
  const bool from_right = orientation == 2 || orientation == 3 || orientation == 7 || orientation == 8;
  const bool from_bottom = orientation == 3 || orientation == 4 || orientation == 6 || orientation == 7;
  const std::ptrdiff_t width = image.width;
  const std::ptrdiff_t first = (from_right ? width - 1 : 0) + (from_bottom ? width * (image.height - 1) : 0);
  std::ptrdiff_t across = from_right ? -1 : 1;
  std::ptrdiff_t down = from_bottom ? -width : width;
  if (transposed) {
    std::swap(across, down);
    std::swap(image.width, image.height);
  }
  for (std::vector<float>& plane : image.planes) {
    std::vector<float> turned;
    turned.reserve(plane.size());
    for (int y = 0; y < image.height; ++y) {
      for (int x = 0; x < image.width; ++x) turned.push_back(plane.begin()[first + y * down + x * across]);
    }
    plane = std::move(turned);
  }
}

void check_image_size(std::uint64_t width, std::uint64_t height, const Request& request) {
  const int max_side = request.max_side;
  if (width == 0 || height == 0) throw std::runtime_error(fmt::format("a {}x{} image has no pixels", width, height));
  if (std::cmp_greater(width, max_side) || std::cmp_greater(height, max_side)) {
    throw std::runtime_error(fmt::format("the image is {0}x{1}, over the limit of {2}x{2}{3}{4}", width, height,
                                         max_side, request.size_advice.empty() ? "" : ": ", request.size_advice));
  }
  if (width * height > kMaxMegapixels * 1000000) {
    throw std::runtime_error(
        fmt::format("the image is {}x{}, over the limit of {} megapixels", width, height, kMaxMegapixels));
  }
}

Raster::Raster(std::uint64_t width, std::uint64_t height, bool has_colour, double full_scale, const Request& request)
    : has_colour_(has_colour) {
  check_image_size(width, height, request);
  image_.width = static_cast<int>(width);
  image_.height = static_cast<int>(height);
  image_.full_scale = full_scale;
  image_.planes.resize(has_colour && request.colour ? 3 : 1);
}

std::size_t Raster::grow_to(int y) {
  const auto width = static_cast<std::size_t>(image_.width);
  const std::size_t start = static_cast<std::size_t>(y) * width;
  for (std::vector<float>& plane : image_.planes) {
    const std::size_t whole = width * static_cast<std::size_t>(image_.height);
    if (plane.capacity() < start + width) plane.reserve(std::min(whole, 16 * (start + width)));
    if (plane.size() < start + width) plane.resize(start + width);
  }
  return start;
}

StoredImage Raster::take() {
  image_.is_widened = widened_ && peak_ > 0 && peak_ <= UINT16_MAX;
  if (image_.is_widened) image_.full_scale = UINT16_MAX;
  return std::move(image_);
}

void merge_equal_planes(StoredImage& image) {
  if (image.planes.size() == 3 && image.planes[0] == image.planes[1] && image.planes[0] == image.planes[2]) {
    image.planes.resize(1);
  }
}

}  // namespace twistor
