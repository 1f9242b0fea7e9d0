// Writes image files in their many forms. The PNG, PNM and BMP writers share nothing with the readers that they test.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "image/image.hpp"

namespace twistor::test {

inline DeepImage to_deep(const Image& image) {
  DeepImage deep{image.width, image.height, {image.pixels.begin(), image.pixels.end()}, UINT8_MAX};
  for (std::uint16_t& pixel : deep.pixels) pixel = static_cast<std::uint16_t>(257 * pixel);
  return deep;
}

inline Image to_bytes(const DeepImage& deep) {
  Image image{deep.width, deep.height, {}};
  image.pixels.reserve(deep.pixels.size());
  for (const int pixel : deep.pixels) image.pixels.push_back(static_cast<std::uint8_t>((pixel + 128) / 257));
  return image;
}

enum class PngColour { kGrey = 0, kRgb = 2, kPalette = 3, kGreyAlpha = 4, kRgba = 6 };

struct PngForm {
  std::uint32_t width = 1;
  std::uint32_t height = 1;
  int depth = 8;
  PngColour colour = PngColour::kGrey;
  bool interlaced = false;
  std::string chunks = {};  // between the header and the pixels
};

std::string png_chunk(std::string_view type, std::string_view data);

// `samples` has each pixel's channels, row by row. With none, the file has a header and no rows.
std::string png_file(const PngForm& form, const std::vector<int>& samples);

// `kind` is the digit after the P.
std::string pnm_file(int kind, int width, int height, int maximum, const std::vector<int>& samples);

// At the highest quality, with `channels` of 1 (grey), 3 (RGB) or 4 (inverted CMYK).
std::string jpeg_file(int width, int height, int channels, const std::vector<int>& samples, bool progressive = false);

// With a palette of greys for 8 bits, or blue, green and red for 24.
std::string bmp_file(const Image& image, int depth);

// Lossless, with these EXIF data if any.
std::string webp_file(const Image& image, const std::string& exif = "");

// A block of EXIF data that holds the orientation alone.
std::string exif_block(int orientation);

struct TiffPage {
  int width = 1;
  int height = 1;
  std::vector<double> samples = {};  // each pixel's channels, row by row
  int depth = 8;
  std::vector<std::pair<std::uint32_t, int>> tags = {};  // beyond those of plain grey strips
  std::vector<std::uint16_t> grey_palette = {};
  std::vector<std::pair<std::uint32_t, std::string>> texts = {};
};

// `mode` is libtiff's: "wb" is big-endian, and "w8" BigTIFF.
std::string tiff_file(const std::vector<TiffPage>& pages, const char* mode = "w");

// Names and contents of lossless files that all hold this picture.
std::vector<std::pair<std::string, std::string>> forms_of(const Image& image);

// Smooth random blobs, in which SIFT finds features.
Image textured_image(int width, int height, unsigned seed = 1);

}  // namespace twistor::test
