// The golden model of SIFT, a function per stage. docs/use/sift.md gives the number formats.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "programs/sift/sift.hpp"

namespace twistor::sift::golden {

inline constexpr double kBaseSigma = 1.6;
inline constexpr int kScales = 3;
inline constexpr int kLevels = kScales + 2;  // the one above them is never made, only its difference
inline constexpr int kMinOctaveSide = 12;

template <typename Sample>
class Grid {
 public:
  using Row = std::span<const Sample>;

  Grid() = default;
  Grid(int width, int height) : width_(width), height_(height), values_(index(0, height)) {}

  [[nodiscard]] int width() const { return width_; }
  [[nodiscard]] int height() const { return height_; }
  [[nodiscard]] int at(int x, int y) const { return values_[index(x, y)]; }
  [[nodiscard]] Row row(int y) const { return Row(values_).subspan(index(0, y), index(0, 1)); }
  void set(int x, int y, int value) { values_[index(x, y)] = static_cast<Sample>(value); }
  void set_row(int y, Row row) { std::ranges::copy(row, &values_[index(0, y)]); }

 private:
  [[nodiscard]] std::size_t index(int x, int y) const {
    return static_cast<std::size_t>(y) * static_cast<std::size_t>(width_) + static_cast<std::size_t>(x);
  }

  int width_ = 0;
  int height_ = 0;
  std::vector<Sample> values_;
};

using Plane = Grid<std::uint16_t>;
using SignedPlane = Grid<std::int16_t>;

struct Octave {
  int number = 0;
  std::array<Plane, kLevels> levels;
  SignedPlane last_difference = {};

  [[nodiscard]] const Plane& level(int index) const { return levels.at(static_cast<std::size_t>(index)); }
  [[nodiscard]] int width() const { return levels[0].width(); }
  [[nodiscard]] int height() const { return levels[0].height(); }
  [[nodiscard]] int difference(int x, int y, int index) const {
    return index + 1 == kLevels ? last_difference.at(x, y) : level(index + 1).at(x, y) - level(index).at(x, y);
  }
};

// An extremum of the differences of Gaussians, with its derivatives in x, y and s (scale).
struct Candidate {
  int x = 0;
  int y = 0;
  int level = 0;
  int value = 0;
  std::array<int, 3> slope{};      // twice d/dx, d/dy, d/ds
  std::array<int, 6> curvature{};  // four times xx, yy, ss, xy, xs, ys
};

// A feature that still lacks its angle and descriptor.
struct Point {
  Feature feature;
  int scale = 0;  // (fitted level + 0.5) * 64
};

// A fit moves a point by one level at most.
inline constexpr int kMinScale = 32;
inline constexpr int kMaxScale = 288;

// Gradients at the even pixels of one level: 7 bits of angle above 9 bits of magnitude.
struct GradientMap {
  static constexpr int kAngleMask = 0xfe00;
  static constexpr int kMagnitudeMask = 0x01ff;
  Plane samples;  // holds only the pixels with a neighbour on every side; row 0 and column 0 are unused
};

Octave first_octave(const Image& image, int number);
Octave next_octave(const Octave& octave);
GradientMap gradient_map(const Plane& level);
std::vector<Candidate> find_candidates(const Octave& octave, const Thresholds& thresholds);
std::optional<Point> refine(const Octave& octave, const Candidate& candidate, const Thresholds& thresholds);
int sigma_of(int scale);
std::vector<int> orientations(const GradientMap& map, const Point& point);
Descriptor describe(const GradientMap& map, const Point& point, int angle);
Descriptor take_roots(const Descriptor& descriptor);

}  // namespace twistor::sift::golden
