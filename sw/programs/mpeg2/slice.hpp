#pragma once

#include "programs/mpeg2/bits.hpp"
#include "programs/mpeg2/stream.hpp"

namespace twistor::mpeg2 {

// How a picture's slices are coded.
struct Coding {
  std::array<std::array<int, 2>, 2> vector_ranges{};  // the standard's f_code, by direction and axis
  bool only_frames = true;                            // no field prediction and no field DCT
  bool has_concealment_vectors = false;
  bool has_nonlinear_quantiser = false;
  bool has_intra_codes = false;
  bool has_alternate_scan = false;
  std::array<bool, 2> has_reference{};
};

// The place in a block of each coefficient, in the order that they are sent.
const std::array<std::uint8_t, 64>& scan_order(bool alternate);

// Appends the slice's macroblocks, skipped ones too.
void parse_slice(Bits& bits, int row, const Sequence& sequence, const Coding& coding, Picture& picture);

}  // namespace twistor::mpeg2
