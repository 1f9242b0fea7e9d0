#include "image/stored_image.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>
#include <stdexcept>
#include <utility>

namespace twistor {
namespace {

constexpr std::uint64_t kMaxMegapixels = 256;

// Whether part of the image is transparent, and the file keeps one colour there and no picture.
bool has_blank_ground(const StoredImage& image, const std::vector<float>& alpha) {
  const auto transparent = static_cast<std::size_t>(std::ranges::count(alpha, 0.0F));
  if (transparent <= alpha.size() / 100 || transparent == alpha.size()) return false;
  const auto first = static_cast<std::size_t>(std::ranges::find(alpha, 0.0F) - alpha.begin());
  for (const std::vector<float>& plane : image.planes) {
    for (std::size_t n = first; n < alpha.size(); ++n) {
      if (alpha[n] == 0 && plane[n] != plane[first]) return false;
    }
  }
  return true;
}

// On white, as a viewer does, unless the ink is so light that it would not show there.
void lay_on_ground(StoredImage& image, const std::vector<float>& alpha) {
  constexpr double kLightInk = 0.75;
  const double white = image.full_scale != 0 ? image.full_scale : std::ranges::max(alpha);
  double light = 0;
  double cover = 0;
  for (const std::vector<float>& plane : image.planes) {
    light = std::inner_product(alpha.begin(), alpha.end(), plane.begin(), light);
    cover = std::accumulate(alpha.begin(), alpha.end(), cover);
  }
  const double ground = light > kLightInk * white * cover ? 0 : white;
  for (std::vector<float>& plane : image.planes) {
    std::ranges::transform(plane, alpha, plane.begin(), [&](double ink, double opacity) {
      return static_cast<float>(std::lerp(ground, ink, opacity / white));
    });
  }
}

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
    image.pixel_aspect = 1 / image.pixel_aspect;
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

void keep_first_field(StoredImage& image) {
  if (!image.first_field || image.height < 2) return;
  for (std::vector<float>& plane : image.planes) {
    const auto row = [&](int y) { return plane.begin() + std::ptrdiff_t{y} * image.width; };
    for (int y = 1 - *image.first_field; y < image.height; y += 2) {
      const int above = y == 0 ? 1 : y - 1;
      const int below = y + 1 == image.height ? above : y + 1;
      std::transform(row(above), row(above + 1), row(below), row(y), [](float a, float b) { return (a + b) / 2; });
    }
  }
}

void check_image_size(std::uint64_t width, std::uint64_t height, const ReadOptions& options) {
  const int max_side = options.max_side;
  if (width == 0 || height == 0) throw std::runtime_error(fmt::format("a {}x{} image has no pixels", width, height));
  if (std::cmp_greater(width, max_side) || std::cmp_greater(height, max_side)) {
    throw std::runtime_error(fmt::format("the image is {0}x{1}, over the limit of {2}x{2}{3}{4}", width, height,
                                         max_side, options.size_advice.empty() ? "" : ": ", options.size_advice));
  }
  if (width * height > kMaxMegapixels * 1000000) {
    throw std::runtime_error(
        fmt::format("the image is {}x{}, over the limit of {} megapixels", width, height, kMaxMegapixels));
  }
}

Raster::Raster(std::uint64_t width, std::uint64_t height, bool has_colour, double full_scale,
               const ReadOptions& options)
    : has_colour_(has_colour), ignores_alpha_(options.ignores_alpha) {
  check_image_size(width, height, options);
  image_.width = static_cast<int>(width);
  image_.height = static_cast<int>(height);
  image_.full_scale = full_scale;
  image_.planes.resize(has_colour && options.colour ? 3 : 1);
}

void Raster::grow_to(std::size_t pixels, bool has_alpha) {
  const std::size_t whole = static_cast<std::size_t>(image_.width) * static_cast<std::size_t>(image_.height);
  const auto grow = [&](std::vector<float>& plane) {
    if (plane.capacity() < pixels) plane.reserve(std::min(whole, 16 * pixels));
    if (plane.size() < pixels) plane.resize(pixels);
  };
  std::ranges::for_each(image_.planes, grow);
  if (has_alpha) grow(alpha_);
}

StoredImage Raster::take(bool is_wider_than_16_bits) {
  for (std::size_t n = 0; n < kCopiedScales.size(); ++n) {
    const bool fits_type = is_wider_than_16_bits || kCopiedScales[n] == UINT16_MAX;
    const bool is_tiny = peak_ > 0 && peak_ < kCopiedScales[n] / UINT8_MAX / 2;  // all would pass for the byte 0
    if (is_copy_[n] && fits_type && !is_tiny && image_.copied_scale == 0) image_.copied_scale = kCopiedScales[n];
  }
  if (has_blank_ground(image_, alpha_)) {
    if (image_.copied_scale != 0) image_.copied_scale = std::ranges::max(alpha_);  // black ink fits any scale
    lay_on_ground(image_, alpha_);
  }
  return std::move(image_);
}

void merge_equal_planes(StoredImage& image) {
  if (image.planes.size() == 3 && image.planes[0] == image.planes[1] && image.planes[0] == image.planes[2]) {
    image.planes.resize(1);
  }
}

}  // namespace twistor
