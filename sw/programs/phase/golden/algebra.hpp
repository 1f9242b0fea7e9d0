// Small matrices in single precision. The control unit rounds as IEEE 754 does, so it needs only the same order of
// operations to give the same bits.
#pragma once

#include <array>
#include <cmath>

#include "programs/phase/phase.hpp"

namespace twistor::phase {

// Both give 0 where they would fail, so that no number is ever infinite.
inline float reciprocal(float value) { return value > 0x1p-60F ? 1 / value : 0; }
inline float root(float value) { return value > 0 ? std::sqrt(value) : 0; }

inline Vector operator+(Vector a, Vector b) { return {a.x + b.x, a.y + b.y}; }
inline Vector operator-(Vector a, Vector b) { return {a.x - b.x, a.y - b.y}; }
inline Vector operator*(Vector a, float scale) { return {a.x * scale, a.y * scale}; }
inline float dot(Vector a, Vector b) { return a.x * b.x + a.y * b.y; }
inline float square(Vector a) { return dot(a, a); }
inline Vector unit(Vector a) { return a * reciprocal(root(square(a))); }

// As complex numbers.
inline Vector conjugate(Vector a) { return {a.x, -a.y}; }
inline Vector operator*(Vector a, Vector b) { return {a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x}; }

struct Symmetric {
  float xx = 0;
  float xy = 0;
  float yy = 0;
};

inline float trace(const Symmetric& m) { return m.xx + m.yy; }
inline float determinant(const Symmetric& m) { return m.xx * m.yy - m.xy * m.xy; }
inline Vector operator*(const Symmetric& m, Vector a) { return {dot({m.xx, m.xy}, a), dot({m.xy, m.yy}, a)}; }
inline void add_square(Symmetric& m, Vector a) { m = {m.xx + a.x * a.x, m.xy + a.x * a.y, m.yy + a.y * a.y}; }

inline Symmetric inverse(const Symmetric& m) {
  const float scale = reciprocal(determinant(m));
  return {m.yy * scale, -(m.xy * scale), m.xx * scale};
}

// Symmetric too: only [i][j] with i <= j is used.
inline constexpr std::size_t kOrder = 12;
using Matrix = std::array<std::array<float, kOrder>, kOrder>;

// Gaussian elimination of the variables from `end` - 1 down to `kept`. Of a matrix of sums of products, it leaves the
// sums of what those variables do not explain.
inline void eliminate(Matrix& m, std::size_t kept, std::size_t end) {
  for (std::size_t k = end - 1; k >= kept; --k) {
    const float scale = reciprocal(m[k][k]);
    for (std::size_t i = 0; i < k; ++i) {
      const float factor = m[i][k] * scale;
      for (std::size_t j = i; j < k; ++j) m[i][j] -= factor * m[j][k];
    }
  }
}

}  // namespace twistor::phase
