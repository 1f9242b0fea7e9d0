#include "programs/mpeg2/units.hpp"

#include <cstdint>
#include <string>

namespace twistor::mpeg2 {

void split_units(const ByteSource& source, const std::function<void(int code, std::string_view bytes)>& take) {
  // Even a whole picture in one slice is shorter. The rest is stuffing or damage, and must not fill the memory.
  constexpr std::size_t kMostBytes = std::size_t{1} << 26;
  constexpr std::uint32_t kPrefixMask = 0xffffff00;
  constexpr std::uint32_t kPrefix = 0x00000100;
  constexpr std::size_t kPrefixBytes = 3;

  int code = -1;
  std::string unit;
  std::uint32_t last_bytes = UINT32_MAX;
  for (std::string_view piece = source(); !piece.empty(); piece = source()) {
    for (const char byte : piece) {
      last_bytes = last_bytes << 8 | static_cast<std::uint8_t>(byte);
      if ((last_bytes & kPrefixMask) != kPrefix) {
        if (code >= 0 && unit.size() < kMostBytes) unit += byte;
        continue;
      }
      if (code >= 0) take(code, std::string_view{unit}.substr(0, unit.size() - kPrefixBytes));
      code = static_cast<std::uint8_t>(byte);
      unit.clear();
      last_bytes = UINT32_MAX;
    }
  }
  if (code >= 0) take(code, unit);
}

}  // namespace twistor::mpeg2
