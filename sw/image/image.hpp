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

}  // namespace twistor
