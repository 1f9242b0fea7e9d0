#pragma once

#include <cstdint>
#include <vector>

namespace twistor {

// 8-bit grey, row by row from the top left.
struct Image {
  int width = 0;
  int height = 0;
  std::vector<std::uint8_t> pixels;
};

// 16-bit grey, row by row from the top left. White is 65535, so an 8-bit level v is 257 v.
struct DeepImage {
  int width = 0;
  int height = 0;
  std::vector<std::uint16_t> pixels;
  double span = UINT16_MAX;  // from black to white, in the numbers that the file holds
  double pixel_aspect = 1;   // a pixel's width over its height
};

// The image with its longer side at most `max_side`. Each new pixel is the mean of the area that it covers, so pixel
// x of it has its centre at (x + 0.5) * image.width / width - 0.5 of the original.
Image shrink(const Image& image, int max_side);

}  // namespace twistor
