#pragma once

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <span>

namespace twistor::iss {

// Fills state that the manual leaves undefined, so that a program cannot come to rely on zeros. The same seed
// and part give the same bytes. Seed 0 does give zeros, as it does in the RTL.
template <class T>
void fill_with_garbage(std::span<T> values, std::uint64_t seed, std::uint64_t part) {
  constexpr std::uint64_t kOddMultiplier = 0x9e3779b97f4a7c15;
  const std::span<std::byte> bytes = std::as_writable_bytes(values);
  std::uint64_t state = ((seed << 24) + part) * kOddMultiplier;
  for (std::size_t at = 0; at < bytes.size(); at += sizeof state) {
    state = (state ^ (state >> 29)) * kOddMultiplier + 1;
    const std::uint64_t mixed = seed == 0 ? 0 : state ^ (state >> 32);
    std::memcpy(&bytes[at], &mixed, std::min(sizeof mixed, bytes.size() - at));
  }
}

}  // namespace twistor::iss
