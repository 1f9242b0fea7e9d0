#pragma once

#include "programs/mpeg2/headers.hpp"

namespace twistor::mpeg2 {

enum class MotionType {
  kWhole,      // one vector
  kHalves,     // field prediction in a frame picture, and 16x8 in a field picture
  kDualPrime,  // one vector and a small correction, for the fields of both parities
};

// Reads the motion vectors of a slice, each of which is sent as its difference from an earlier one.
class MotionReader {
 public:
  MotionReader(Bits& bits, const PictureHeader& header) : bits_(&bits), header_(&header) {}

  void forget() { predictors_ = {}; }
  MotionType read_type();
  void read(MotionType type, std::size_t direction, Macroblock& macroblock);

  // For a macroblock that is sent without vectors: it moves whole, by the predictor, within its own parity.
  void repeat(std::size_t direction, Macroblock& macroblock) const;

 private:
  void read_dual_prime(Macroblock& macroblock);
  std::int16_t read_component(std::size_t direction, std::size_t axis, int predictor);
  [[nodiscard]] Vector in_half_pixels(std::size_t direction, Vector vector) const;

  Bits* bits_;
  const PictureHeader* header_;
  Macroblock::ByPredictionAndHalf<Vector> predictors_{};  // in the picture's own lines
};

}  // namespace twistor::mpeg2
