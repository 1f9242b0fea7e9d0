#pragma once

// What the decoders behind image_file.hpp share.

#include <array>
#include <cstdint>
#include <string_view>

#include "image/image.hpp"

namespace twistor {

enum class Channel { kGrey, kRed, kGreen, kBlue };

struct Decoded {
  Image image;
  bool has_colour = false;  // the file's kind, whatever its pixels
};

Decoded decode_jpeg(std::string_view bytes, Channel channel);
Decoded decode_png(std::string_view bytes, Channel channel);
Decoded decode_pnm(std::string_view bytes, Channel channel);

// Throws unless both sides are within the limits.
void check_image_size(std::uint64_t width, std::uint64_t height);

// One channel in 8 bits, from samples whose full scale is `maximum`. Grey is Rec. 601 luma.
constexpr std::uint8_t to_byte(Channel channel, std::array<std::uint64_t, 3> colour, std::uint64_t maximum) {
  const std::uint64_t thousandths = channel == Channel::kGrey ? 299 * colour[0] + 587 * colour[1] + 114 * colour[2]
                                                              : 1000 * colour.at(static_cast<std::size_t>(channel) - 1);
  return static_cast<std::uint8_t>((255 * thousandths + 500 * maximum) / (1000 * maximum));
}

}  // namespace twistor
