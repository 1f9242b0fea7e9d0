#pragma once

#include <array>
#include <compare>
#include <cstdint>
#include <vector>

#include "image/image.hpp"

namespace twistor::sift {

inline constexpr int kMaxImageSide = 8192;
inline constexpr int kDescriptorLength = 128;

struct Options {
  int first_octave = -1;                 // -1 doubles the image first
  double contrast_threshold = 0.04 / 3;  // of full scale
  double edge_ratio = 10;
  std::uint32_t max_features = 0;  // 0 keeps all
  bool root_sift = false;
  bool upright = false;  // one feature for each point, at angle 0
  Image mask{};          // empty, or of the image's size: a feature whose nearest pixel is 0 here is dropped
};

// A feature in the device's own numbers. The member order is the order of output.
struct Feature {
  std::int16_t octave = 0;  // one of its pixels is 2^octave input pixels
  std::uint16_t y = 0;      // the extremum's pixel in the octave
  std::uint16_t x = 0;
  std::uint16_t level = 0;     // 1..3
  std::uint16_t angle = 0;     // atan2(dI/dy, dI/dx) in turns / 65536
  std::int16_t y_offset = 0;   // from that pixel, / 16384
  std::int16_t x_offset = 0;   //
  std::uint16_t sigma = 0;     // in the octave's pixels / 4096
  std::uint16_t contrast = 0;  // the fitted difference of Gaussians, in grey levels / 256
  std::array<std::uint8_t, kDescriptorLength> descriptor{};

  auto operator<=>(const Feature&) const = default;
};

// The thresholds as both the golden model and the microcode take them.
struct Thresholds {
  int candidate = 0;  // grey levels / 256
  int contrast = 0;   // grey levels / 256
  int edge = 0;       // 4 r / (r + 1)^2 in units of 1 / 65536
};

// Throws std::invalid_argument, naming the option or size that is out of range.
Thresholds checked_thresholds(const Image& image, const Options& options);

std::vector<Feature> golden_features(const Image& image, const Options& options);

}  // namespace twistor::sift
