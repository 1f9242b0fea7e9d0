// Numbers of 32 bits with 24 of fraction, as in asm/find/fractions.s.
#pragma once

#include <cmath>
#include <cstdlib>

#include "programs/wide_numbers.hpp"

namespace twistor::find::golden {

using twistor::golden::bits_needed;
using twistor::golden::normalised;
using twistor::golden::round_shift;
using twistor::golden::saturate;
using twistor::golden::shifted;
using twistor::golden::Wide;
using twistor::golden::wrap;

inline constexpr int kQuotientBits = 6;  // before the point

inline Wide product(Wide a, Wide b) { return wrap(a * b >> 24, 32); }

inline void take_off(Wide& value, Wide a, Wide b) { value = wrap(value - product(a, b), 32); }

inline Wide whole_root(Wide value) { return static_cast<Wide>(std::sqrt(static_cast<double>(value))); }

// For a positive divisor, by the reciprocal of its first 24 bits. It saturates.
inline Wide quotient(Wide value, Wide divisor) {
  if (std::abs(value) >> kQuotientBits >= divisor) return (value < 0 ? -1 : 1) * (Wide{1} << (24 + kQuotientBits));
  const int excess = bits_needed({divisor}) - 24;
  const Wide top = shifted(divisor, excess);
  const Wide rough = UINT32_MAX / (top >> 8) << 8;  // 16 bits of it, and a step of Newton's for the rest
  return product(shifted(value, excess), rough + product(rough, (1 << 24) - product(top, rough)));
}

}  // namespace twistor::find::golden
