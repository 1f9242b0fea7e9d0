#pragma once

#include "programs/mpeg2/headers.hpp"

namespace twistor::mpeg2 {

// The place in a block of each coefficient, in the order that they are sent.
const std::array<std::uint8_t, 64>& scan_order(bool alternate);

// Reads the quantised coefficients of a slice's blocks, whose intra DC values each follow from the one before.
class BlockReader {
 public:
  BlockReader(Bits& bits, const PictureHeader& header) : bits_(&bits), header_(&header) { forget_dc(); }

  void forget_dc() { dc_.fill(1024 / header_->picture.dc_multiplier); }
  Block read(bool is_intra, std::size_t component);

 private:
  struct RunAndLevel {
    int run = 0;
    int level = 0;  // 0 ends the block
  };

  std::int16_t read_dc(std::size_t component);
  RunAndLevel read_coefficient(bool is_intra);
  int read_escaped_level();

  Bits* bits_;
  const PictureHeader* header_;
  std::array<int, 3> dc_{};
};

}  // namespace twistor::mpeg2
