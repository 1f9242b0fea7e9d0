#include "files/npy.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <bit>
#include <charconv>
#include <stdexcept>

namespace twistor {
namespace {

static_assert(std::endian::native == std::endian::little);

constexpr std::string_view kNpyMagic = "\x93NUMPY";

[[noreturn]] void npy_is_damaged(std::string_view cause) {
  throw std::runtime_error(fmt::format("the .npy file is damaged: {}", cause));
}

// Takes the version, the header's length and the header off the file, and returns the header in a single style.
std::string take_npy_header(std::string_view& file) {
  const std::size_t length_at = kNpyMagic.size() + 2;
  if (file.size() < length_at + 4) npy_is_damaged("it ends too early");
  const std::size_t start = length_at + (file[kNpyMagic.size()] == 1 ? 2 : 4);
  std::size_t length = 0;
  for (std::size_t at = start; at-- > length_at;) length = length << 8 | static_cast<unsigned char>(file[at]);
  if (length > file.size() - start) npy_is_damaged("it ends too early");
  std::string header(file.substr(start, length));
  file.remove_prefix(start + length);
  std::erase(header, ' ');
  std::ranges::replace(header, '"', '\'');
  return header;
}

std::string_view npy_field(std::string_view header, std::string_view opening, char closing) {
  const std::size_t start = header.find(opening);
  if (start == std::string_view::npos) throw std::runtime_error("the .npy file holds no plain array of numbers");
  header.remove_prefix(start + opening.size());
  return header.substr(0, header.find(closing));
}

std::vector<std::size_t> npy_shape(std::string_view text) {
  std::vector<std::size_t> shape;
  while (!text.empty()) {
    const auto [end, error] = std::from_chars(text.begin(), text.end(), shape.emplace_back());
    if (error != std::errc()) npy_is_damaged("its shape is not a list of numbers");
    text = {end, text.end()};
    if (text.starts_with(',')) text.remove_prefix(1);
  }
  return shape;
}

// Of element number `n` in C's order, where the first axis runs fastest.
std::size_t fortran_position(std::size_t n, const std::vector<std::size_t>& shape) {
  std::size_t position = 0;
  for (auto axis = shape.rbegin(); axis != shape.rend(); n /= *axis++) position = position * *axis + n % *axis;
  return position;
}

}  // namespace

std::string encode_npy(std::string_view descr, const std::vector<std::size_t>& shape,
                       std::span<const std::byte> bytes) {
  constexpr std::size_t kAlignment = 64;
  constexpr std::size_t kBeforeHeader = 10;
  const std::string header = fmt::format("{{'descr': '{}', 'fortran_order': False, 'shape': ({}{})}}", descr,
                                         fmt::join(shape, ", "), shape.size() == 1 ? "," : "");
  const std::size_t length =
      std::max<std::size_t>((kBeforeHeader + header.size()) / kAlignment + 1, 2) * kAlignment - kBeforeHeader;
  std::string file =
      std::string(kNpyMagic) + std::string{1, 0, static_cast<char>(length), static_cast<char>(length >> 8)};
  file += fmt::format("{:<{}}\n", header, length - 1);
  return file.append(reinterpret_cast<const char*>(bytes.data()), bytes.size());
}

std::string encode_npy(const std::vector<std::size_t>& shape, std::span<const float> values) {
  return encode_npy("<f4", shape, std::as_bytes(values));
}

bool looks_like_npy(std::string_view start) { return start.starts_with(kNpyMagic); }

NpyArray decode_npy(std::string_view file) {
  if (!looks_like_npy(file)) throw std::runtime_error("this is not a .npy file");
  const std::string header = take_npy_header(file);
  NpyArray array{std::string(npy_field(header, "'descr':'", '\'')), npy_shape(npy_field(header, "'shape':(", ')')), {}};
  const std::string_view type = array.descr;
  if (type.size() != 3 || type.find_first_of("biuf") != 1 || type.find_first_of("1248") != 2) {
    throw std::runtime_error("the .npy file holds no plain array of numbers");
  }
  const auto size = static_cast<std::size_t>(type[2] - '0');
  std::size_t bytes = size;
  for (const std::size_t axis : array.shape) {
    if (__builtin_mul_overflow(bytes, axis, &bytes)) npy_is_damaged("its shape is too large");
  }
  if (bytes != file.size()) npy_is_damaged(fmt::format("its shape needs {} bytes, and it has {}", bytes, file.size()));

  const bool is_fortran = header.find("'fortran_order':True") != std::string::npos;
  const bool is_big_endian = type[0] == '>';
  array.bytes.resize(bytes);
  for (std::size_t n = 0; n < bytes / size; ++n) {
    const std::string_view element = file.substr((is_fortran ? fortran_position(n, array.shape) : n) * size, size);
    for (std::size_t i = 0; i < size; ++i) {
      array.bytes[n * size + i] = static_cast<std::uint8_t>(element[is_big_endian ? size - 1 - i : i]);
    }
  }
  array.descr[0] = size == 1 ? '|' : '<';
  return array;
}

}  // namespace twistor
