#include "image/image_file.hpp"

#include <fmt/format.h>

#include <array>
#include <stdexcept>

#include "files/input.hpp"
#include "image/decoders.hpp"

namespace twistor {
namespace {

using Decoder = Decoded (*)(std::string_view, Channel);

struct Format {
  std::string_view signature;
  Decoder decode;
};

constexpr std::array<Format, 6> kFormats{{
    {"\x89PNG", decode_png},
    {"\xff\xd8\xff", decode_jpeg},
    {"P2", decode_pnm},
    {"P3", decode_pnm},
    {"P5", decode_pnm},
    {"P6", decode_pnm},
}};

Decoder find_decoder(std::string_view start) {
  for (const Format& format : kFormats) {
    if (start.starts_with(format.signature)) return format.decode;
  }
  return nullptr;
}

void check_signature(std::string_view start) {
  if (start.empty()) throw std::runtime_error("the file is empty");
  if (!looks_like_image(start)) throw std::runtime_error("not a PNG, PGM, PPM or JPEG image");
}

}  // namespace

void check_image_size(std::uint64_t width, std::uint64_t height) {
  if (width == 0 || height == 0) throw std::runtime_error(fmt::format("a {}x{} image has no pixels", width, height));
  if (width > kMaxFileImageSide || height > kMaxFileImageSide) {
    throw std::runtime_error(
        fmt::format("the image is {0}x{1}, over the limit of {2}x{2}", width, height, kMaxFileImageSide));
  }
}

bool looks_like_image(std::string_view start) { return find_decoder(start) != nullptr; }

Image decode_image(std::string_view bytes) {
  check_signature(bytes);
  return find_decoder(bytes)(bytes, Channel::kGrey).image;
}

Image read_image(const std::filesystem::path& path) {
  const std::string bytes = read_file(path, check_signature);
  return naming_input(path, [&] { return decode_image(bytes); });
}

std::vector<Image> read_channels(const std::filesystem::path& path) {
  const std::string bytes = read_file(path, check_signature);
  return naming_input(path, [&]() -> std::vector<Image> {
    const Decoder decode = find_decoder(bytes);
    const Decoded red = decode(bytes, Channel::kRed);
    if (!red.has_colour) return {red.image};
    return {red.image, decode(bytes, Channel::kGreen).image, decode(bytes, Channel::kBlue).image};
  });
}

}  // namespace twistor
