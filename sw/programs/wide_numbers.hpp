// Groups of numbers that share one scale, for the golden models' small solves.
#pragma once

#include <bit>
#include <vector>

#include "programs/arithmetic.hpp"

namespace twistor::golden {

// What the largest needs beside its sign.
inline int bits_needed(const std::vector<Wide>& numbers) {
  Wide largest = 0;
  for (const Wide number : numbers) largest = std::max(largest, number < 0 ? ~number : number);
  return static_cast<int>(std::bit_width(static_cast<std::uint64_t>(largest)));
}

// To the right, or to the left for negative `bits`.
constexpr Wide shifted(Wide number, int bits) { return bits > 0 ? number >> bits : number << -bits; }

inline std::vector<Wide> normalised(std::vector<Wide> numbers, int bits) {
  const int excess = bits_needed(numbers) - bits;
  for (Wide& number : numbers) number = shifted(number, excess);
  return numbers;
}

}  // namespace twistor::golden
