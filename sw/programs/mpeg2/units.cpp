#include "programs/mpeg2/units.hpp"

#include <cstdint>
#include <utility>

namespace twistor::mpeg2 {

std::optional<Unit> UnitReader::next() {
  // Even a whole picture in one slice is shorter. The rest is stuffing or damage, and must not fill the memory.
  constexpr std::size_t kMostBytes = std::size_t{1} << 26;
  constexpr std::uint32_t kPrefixMask = 0xffffff00;
  constexpr std::uint32_t kPrefix = 0x00000100;
  constexpr std::size_t kPrefixBytes = 3;

  std::uint32_t last_bytes = UINT32_MAX;
  while (!piece_.empty() || !(piece_ = source_()).empty()) {
    const char byte = piece_.front();
    piece_.remove_prefix(1);
    last_bytes = last_bytes << 8 | static_cast<std::uint8_t>(byte);
    if ((last_bytes & kPrefixMask) != kPrefix) {
      if (unit_ && unit_->bytes.size() < kMostBytes) unit_->bytes += byte;
    } else if (std::optional<Unit> whole = std::exchange(unit_, Unit{static_cast<std::uint8_t>(byte), {}})) {
      whole->bytes.resize(whole->bytes.size() - kPrefixBytes);
      return whole;
    } else {
      last_bytes = UINT32_MAX;
    }
  }
  source_ = [] { return std::string_view{}; };
  return std::exchange(unit_, std::nullopt);
}

}  // namespace twistor::mpeg2
