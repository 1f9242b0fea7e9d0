// The headers of a sequence and of a picture, and their extensions. Each reader throws Damage.
#pragma once

#include <string>

#include "programs/mpeg2/bits.hpp"
#include "programs/mpeg2/picture.hpp"

namespace twistor::mpeg2 {

// As MPEG-1 has it, until its extension makes it MPEG-2.
struct SequenceHeader {
  Sequence sequence;
  Matrices matrices{};
  int aspect_code = 0;
  std::string unsupported;  // why its pictures cannot be decoded, if so
};

// How a picture's slices are coded.
struct Coding {
  std::array<std::array<int, 2>, 2> vector_ranges{};  // the standard's f_code, by direction and axis
  std::array<bool, 2> has_whole_pixel_vectors{};
  bool only_frames = true;  // no field prediction and no field DCT
  bool has_concealment_vectors = false;
  bool has_nonlinear_quantiser = false;
  bool has_intra_codes = false;
  bool has_alternate_scan = false;
};

struct PictureHeader {
  Picture picture;  // without its macroblocks
  Coding coding;
  int frame_number = 0;  // the standard's temporal_reference
  bool is_extended = false;
};

SequenceHeader read_sequence_header(Bits& bits);
PictureHeader read_picture_header(Bits& bits);

// These start at the extension's identifier. A matrix that a picture loads stays for the rest of the sequence.
void read_extension(Bits& bits, SequenceHeader& header);
void read_extension(Bits& bits, PictureHeader& header, SequenceHeader& sequence);

}  // namespace twistor::mpeg2
