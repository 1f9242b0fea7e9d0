#include "iss/garbage.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>

#include "isa/scalar_op.hpp"

namespace twistor::iss {

std::size_t part::count(const Geometry& geometry) {
  return kLocalWords + static_cast<std::size_t>(geometry.local_words);
}

std::string part::name(std::size_t number) {
  static_assert(kTransferRegisters + twistor::kTransferRegisters.size() == kPeRegisters);
  if (number < kHi) return fmt::format("${}", kScalarRegisterNames.at(number));
  if (number < kTransferRegisters) return number == kHi ? "hi" : "lo";
  if (number < kPeRegisters) {
    return fmt::format("the transfer register {}", twistor::kTransferRegisters.at(number - kTransferRegisters).name);
  }
  if (number < kAcc) return fmt::format("v{}", number - kPeRegisters);
  if (number >= kLocalWords) return fmt::format("local address {}", number - kLocalWords);
  constexpr auto kOthers = name_list("acc", "a flag", "rr", "an entry of the look-up table",
                                     "data memory beyond the program's data", "external memory");
  return std::string(kOthers.at(number - kAcc));
}

void Garbage::fill_bytes(std::span<std::byte> bytes, std::size_t part, std::size_t piece) const {
  if (seed == 0 || part >= parts) {
    std::ranges::fill(bytes, std::byte{});
    return;
  }
  constexpr std::uint64_t kOddMultiplier = 0x9e3779b97f4a7c15;
  std::uint64_t state = ((seed << 40) + (part << 20) + piece) * kOddMultiplier;
  for (std::size_t at = 0; at < bytes.size(); at += sizeof state) {
    state = (state ^ (state >> 29)) * kOddMultiplier + 1;
    const std::uint64_t mixed = state ^ (state >> 32) ^ (inverted ? UINT64_MAX : 0);
    std::memcpy(&bytes[at], &mixed, std::min(sizeof mixed, bytes.size() - at));
  }
}

}  // namespace twistor::iss
