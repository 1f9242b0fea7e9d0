#pragma once

#include <cstdint>
#include <vector>

namespace twistor {

// 16-bit grey, row by row from the top left. White is 65535, so an 8-bit level v is 257 v.
struct DeepImage {
  int width = 0;
  int height = 0;
  std::vector<std::uint16_t> pixels;
  double span = UINT16_MAX;  // from black to white, in the numbers that the file holds
  double pixel_aspect = 1;   // a pixel's width over its height
};

}  // namespace twistor
