// Random programs, each written twice: as procedures, and as plain assembly that the compiler never sees.
#pragma once

#include <cstdint>
#include <string>

namespace twistor::test {

// Both leave their results in the window: kRandomLocalWords words of each PE, then kRandomDataBytes of data memory.
struct RandomSource {
  std::string procedures;
  std::string plain;
};

inline constexpr int kRandomLocalWords = 256;
inline constexpr int kRandomDataBytes = 256;

// For a core with kRandomLocalWords of local memory, so that every address is in what is compared.
RandomSource random_source(std::uint32_t seed);

}  // namespace twistor::test
