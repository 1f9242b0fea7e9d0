#include "files/npy.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <bit>

namespace twistor {

std::string encode_npy(const std::vector<std::size_t>& shape, std::span<const float> values) {
  static_assert(std::endian::native == std::endian::little);
  constexpr char kHeaderBytes = 118;  // the values then start at a multiple of 64
  const std::string header =
      fmt::format("{{'descr': '<f4', 'fortran_order': False, 'shape': ({})}}", fmt::join(shape, ", "));
  std::string bytes = std::string("\x93NUMPY") + std::string{1, 0, kHeaderBytes, 0};
  bytes += fmt::format("{:<{}}\n", header, kHeaderBytes - 1);
  return bytes.append(reinterpret_cast<const char*>(values.data()), values.size_bytes());
}

}  // namespace twistor
