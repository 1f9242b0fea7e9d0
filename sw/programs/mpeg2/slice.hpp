#pragma once

#include "programs/mpeg2/headers.hpp"

namespace twistor::mpeg2 {

struct Slice {
  std::size_t first = SIZE_MAX;  // the number of its first macroblock; if that is damaged, perhaps beyond the picture
  std::vector<Macroblock> macroblocks;  // skipped ones too; all lie in the picture
};

// `code` is the last byte of the slice's start code. Of a damaged slice, this gives only the part that can be trusted.
Slice parse_slice(Bits& bits, int code, const PictureHeader& header);

}  // namespace twistor::mpeg2
