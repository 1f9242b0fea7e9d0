#pragma once

// What the decoders behind image_file.hpp share.

#include <cstdint>
#include <string_view>

#include "image/image.hpp"

namespace twistor {

Image decode_jpeg(std::string_view bytes);
Image decode_png(std::string_view bytes);
Image decode_pnm(std::string_view bytes);

// Throws unless both sides are within the limits.
void check_image_size(std::uint64_t width, std::uint64_t height);

// Rec. 601 luma in 8 bits, from samples whose full scale is `maximum`.
constexpr std::uint8_t to_grey(std::uint64_t red, std::uint64_t green, std::uint64_t blue, std::uint64_t maximum) {
  const std::uint64_t luma = 299 * red + 587 * green + 114 * blue;
  return static_cast<std::uint8_t>((255 * luma + 500 * maximum) / (1000 * maximum));
}

}  // namespace twistor
