#pragma once

#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "image/image.hpp"
#include "image/read_options.hpp"

namespace twistor {

// An image in the numbers that its file or array holds, before black and white are chosen.
struct StoredImage {
  int width = 0;
  int height = 0;
  std::vector<std::vector<float>> planes;  // grey, or red, green and blue; each row by row
  double full_scale = 0;                   // the sample that the file calls white; 0 if it does not say
  double copied_scale = 0;                 // if it does not, but its samples are exactly those of 8 bits on this scale
  int orientation = 1;                     // as in EXIF: 1 is upright, and 6 is shown turned clockwise
  double pixel_aspect = 1;                 // a pixel's width over its height
  bool is_lossy = false;                   // as JPEG is
  std::optional<int> first_field = {};     // of an interlaced frame: its first row, 0 or 1
};

// Turns and mirrors the image as its orientation asks.
void turn_upright(StoredImage& image);

// Replaces the rows of the later field by what lies between those of the first.
void keep_first_field(StoredImage& image);

// Throws std::runtime_error unless the size is within the limits.
void check_image_size(std::uint64_t width, std::uint64_t height, const ReadOptions& options);

// Gathers a StoredImage from runs of pixels. Memory follows the rows that are really there, not a header's claim.
class Raster {
 public:
  Raster() = default;
  Raster(std::uint64_t width, std::uint64_t height, bool has_colour, double full_scale, const ReadOptions& options);

  // The next pixels, in reading order. Each has `channels` samples: grey or red, green and blue, and then perhaps
  // alpha.
  template <typename Sample>
  void add(std::span<Sample> samples, std::size_t channels) {
    const bool has_alpha = channels % 2 == 0 && !ignores_alpha_;
    grow_to(next_ + samples.size() / channels, has_alpha);
    for (std::size_t in = 0; in < samples.size(); in += channels) {
      const std::size_t at = next_++;
      const auto sample = [&](std::size_t channel) { return noted(static_cast<double>(samples[in + channel])); };
      if (has_alpha) alpha_[at] = static_cast<float>(samples[in + channels - 1]);
      if (has_colour_ && image_.planes.size() == 1) {
        image_.planes[0][at] = static_cast<float>((299 * sample(0) + 587 * sample(1) + 114 * sample(2)) / 1000);
      } else {
        for (std::size_t n = 0; n < image_.planes.size(); ++n) image_.planes[n][at] = static_cast<float>(sample(n));
      }
    }
  }

  void move_to(std::size_t pixel) { next_ = pixel; }   // for a file of tiles
  [[nodiscard]] double peak() const { return peak_; }  // the highest sample, if the full scale is not known

  // A camera's 16 bits may happen to stay below 256. In a wider type, such samples were bytes.
  StoredImage take(bool is_wider_than_16_bits = false);

 private:
  static constexpr std::array<double, 3> kCopiedScales{1, UINT8_MAX, UINT16_MAX};

  void grow_to(std::size_t pixels, bool has_alpha);

  double noted(double sample) {
    if (image_.full_scale != 0 || !std::isfinite(sample)) return sample;
    if (sample > peak_) peak_ = sample;
    for (std::size_t n = 0; n < kCopiedScales.size(); ++n) {
      if (!is_copy_[n]) continue;
      const double byte = sample * UINT8_MAX / kCopiedScales[n];
      is_copy_[n] = byte >= 0 && byte <= UINT8_MAX && std::abs(byte - std::round(byte)) < 1e-4;
    }
    return sample;
  }

  StoredImage image_;
  std::vector<float> alpha_;
  std::size_t next_ = 0;
  bool has_colour_ = false;
  bool ignores_alpha_ = false;
  double peak_ = 0;
  std::array<bool, 3> is_copy_{true, true, true};  // so far, on each of kCopiedScales
};

// For a palette of greys, which is how some formats store a grey image.
void merge_equal_planes(StoredImage& image);

// Which samples of a stored image are black and white. docs/use/images.md has the rule.
// Both take the options' levels if they have any, and else note their own choice where the user should know of it.
// A sample that is not a number becomes black.
std::vector<Image> to_planes(const StoredImage& image, const ReadOptions& options);

// In grey, with one choice for all, so that equal light stays equal among them.
std::vector<DeepImage> to_measurement(std::vector<StoredImage> images, const ReadOptions& options);

}  // namespace twistor
