#pragma once

#include <cstdint>
#include <vector>

#include "image/image.hpp"

namespace twistor {

// 16-bit grey, row by row from the top left. White is 65535, so an 8-bit level v is 257 v.
struct DeepImage {
  int width = 0;
  int height = 0;
  std::vector<std::uint16_t> pixels;
  double span = UINT16_MAX;  // from black to white, in the numbers that the file holds
  double pixel_aspect = 1;   // a pixel's width over its height
};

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

}  // namespace twistor
