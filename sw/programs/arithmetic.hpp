// Integer arithmetic for the golden models. The instruction-set model uses none of it.
#pragma once

#include <algorithm>
#include <cstdint>

namespace twistor::golden {

using Wide = std::int64_t;

// For a positive divisor.
constexpr Wide floor_divide(Wide value, Wide divisor) { return value / divisor - (value % divisor < 0 ? 1 : 0); }

// value / 2^bits, with halves rounded up.
constexpr Wide round_shift(Wide value, int bits) { return (value + (Wide{1} << (bits - 1))) >> bits; }

constexpr Wide saturate(Wide value, int bits) {
  const Wide limit = Wide{1} << (bits - 1);
  return std::clamp(value, -limit, limit - 1);
}

// The low bits, as a signed number.
constexpr Wide wrap(Wide value, int bits) {
  const Wide half = Wide{1} << (bits - 1);
  return ((value + half) & (2 * half - 1)) - half;
}

}  // namespace twistor::golden
