// The few fixed-point steps that the stages share.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <cstdlib>

#include "programs/arithmetic.hpp"

namespace twistor::sift::golden {

using twistor::golden::Wide;

// value / 2^bits, halves upward.
constexpr int rounded(Wide value, int bits) { return static_cast<int>(twistor::golden::round_shift(value, bits)); }

// value * fraction / 65536, rounded.
constexpr int scaled(Wide value, Wide fraction) { return rounded(value * fraction, 16); }

constexpr int saturated(Wide value) { return static_cast<int>(twistor::golden::saturate(value, 16)); }

constexpr int magnitude(Wide value) { return saturated(value < 0 ? -value : value); }

// numerator / denominator in units of 1 / 32768, for a quotient under 2.
constexpr int quotient(int numerator, int denominator) { return numerator * 32768 / denominator; }

inline int nearest(double value) { return static_cast<int>(std::lround(value)); }

}  // namespace twistor::sift::golden
