// PGM and PPM, plain and raw. Of a file with several images, the first is read.

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <stdexcept>

#include "image/decoders.hpp"
#include "image/image_file.hpp"

namespace twistor {
namespace {

constexpr std::uint64_t kLargestMaximum = 65535;

bool is_space(char c) { return c == ' ' || (c >= '\t' && c <= '\r'); }

[[noreturn]] void truncated() { throw std::runtime_error("the file is truncated"); }

class PnmDecoder {
 public:
  explicit PnmDecoder(std::string_view bytes)
      : plain_(bytes[1] == '2' || bytes[1] == '3'),
        colour_(bytes[1] == '3' || bytes[1] == '6'),
        rest_(bytes.substr(2)) {}

  Decoded decode(Channel channel) {
    const std::uint64_t width = number("the width");
    const std::uint64_t height = number("the height");
    check_image_size(width, height);
    maximum_ = number("the maximum value");
    if (maximum_ == 0 || maximum_ > kLargestMaximum) {
      throw std::runtime_error(fmt::format("the maximum value is {}, not within 1..{}", maximum_, kLargestMaximum));
    }

    const std::uint64_t samples = width * height * (colour_ ? 3 : 1);
    const std::uint64_t least_bytes = samples * (plain_ || maximum_ > 255 ? 2 : 1);
    if (!plain_) end_raw_header(least_bytes);
    if (rest_.size() < least_bytes) truncated();

    Image image{static_cast<int>(width), static_cast<int>(height), std::vector<std::uint8_t>(width * height)};
    std::ranges::generate(image.pixels, [&] { return pixel(channel); });
    return {std::move(image), colour_};
  }

 private:
  void skip_comment() {
    if (rest_.starts_with('#')) rest_.remove_prefix(std::min(rest_.find_first_of("\r\n"), rest_.size()));
  }

  std::uint64_t number(std::string_view what) {
    for (skip_comment(); !rest_.empty() && is_space(rest_.front()); skip_comment()) rest_.remove_prefix(1);
    if (rest_.empty()) truncated();

    std::uint64_t value = 0;
    const auto [end, error] = std::from_chars(rest_.data(), rest_.data() + rest_.size(), value);
    if (error == std::errc::result_out_of_range) throw std::runtime_error(fmt::format("{} is too large", what));
    rest_.remove_prefix(static_cast<std::size_t>(end - rest_.data()));
    if (error != std::errc() || !(rest_.empty() || is_space(rest_.front()) || rest_.front() == '#')) {
      throw std::runtime_error(fmt::format("{} is not a whole number", what));
    }
    return value;
  }

  // One white-space byte ends the header. Some Windows programs write CRLF, which shows as exactly one byte too many.
  void end_raw_header(std::uint64_t raster_bytes) {
    skip_comment();
    if (rest_.empty()) truncated();
    const bool crlf = rest_.starts_with("\r\n") && rest_.size() == raster_bytes + 2;
    rest_.remove_prefix(crlf ? 2 : 1);
  }

  std::uint64_t byte() {
    const auto value = static_cast<std::uint8_t>(rest_.front());
    rest_.remove_prefix(1);
    return value;
  }

  std::uint64_t sample() {
    std::uint64_t value = plain_ ? number("a sample") : byte();
    if (!plain_ && maximum_ > 255) value = value << 8 | byte();
    if (value > maximum_) {
      throw std::runtime_error(fmt::format("a sample is {}, above the maximum value {}", value, maximum_));
    }
    return value;
  }

  std::uint8_t pixel(Channel channel) {
    const std::uint64_t red = sample();
    const std::uint64_t green = colour_ ? sample() : red;
    const std::uint64_t blue = colour_ ? sample() : red;
    return to_byte(channel, {red, green, blue}, maximum_);
  }

  bool plain_;
  bool colour_;
  std::string_view rest_;
  std::uint64_t maximum_ = 1;
};

}  // namespace

Decoded decode_pnm(std::string_view bytes, Channel channel) { return PnmDecoder(bytes).decode(channel); }

std::string encode_pgm(const Image& image) {
  std::string bytes = fmt::format("P5\n{} {}\n255\n", image.width, image.height);
  bytes.append(image.pixels.begin(), image.pixels.end());
  return bytes;
}

}  // namespace twistor
