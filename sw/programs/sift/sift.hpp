#pragma once

#include <array>
#include <compare>
#include <cstdint>
#include <tuple>
#include <vector>

#include "driver/twistor_sift.h"
#include "image/image.hpp"

namespace twistor::sift {

inline constexpr int kMaxImageSide = TWISTOR_SIFT_MAX_SIDE;
inline constexpr int kDescriptorLength = 128;
using Descriptor = std::array<std::uint8_t, kDescriptorLength>;

// asm/sift/interface.inc declares them.
using Options = twistor_sift_options;

// A feature in the device's own numbers, laid out as its record is.
struct Feature {
  std::uint16_t contrast = 0;  // the fitted difference of Gaussians, in grey levels / 256
  std::int16_t octave = 0;     // one of its pixels is 2^octave input pixels
  std::uint16_t y = 0;         // the extremum's pixel in the octave
  std::uint16_t x = 0;
  std::uint16_t level = 0;    // 1..3
  std::uint16_t angle = 0;    // atan2(dI/dy, dI/dx) in turns / 65536
  std::int16_t y_offset = 0;  // from that pixel, / 16384
  std::int16_t x_offset = 0;  //
  std::uint16_t sigma = 0;    // in the octave's pixels / 4096
  std::array<std::uint16_t, 3> reserved{};
  Descriptor descriptor{};

  // Features compare in the order of output.
  [[nodiscard]] auto key() const {
    return std::tie(octave, y, x, level, angle, y_offset, x_offset, sigma, contrast, descriptor);
  }
  auto operator<=>(const Feature& other) const { return key() <=> other.key(); }
  bool operator==(const Feature& other) const { return key() == other.key(); }
};
static_assert(sizeof(Feature) == sizeof(twistor_sift_feature));

// The thresholds as the golden model takes them.
struct Thresholds {
  int candidate = 0;  // grey levels / 256
  int contrast = 0;   // grey levels / 256
  int edge = 0;       // 4 r / (r + 1)^2 in units of 1 / 65536
};

Thresholds thresholds_of(const Options& options);

// Throws std::invalid_argument, naming the option or size that is out of range. A mask is empty, or of the image's
// size: a feature whose nearest pixel is 0 there is dropped.
void check(const Image& image, const Options& options, const Image& mask);

std::vector<Feature> golden_features(const Image& image, const Options& options, const Image& mask = {});

}  // namespace twistor::sift
