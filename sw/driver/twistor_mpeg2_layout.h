/* Written from the declarations in the program's microcode. Do not edit. */
/* clang-format off */
#ifndef TWISTOR_MPEG2_LAYOUT_H
#define TWISTOR_MPEG2_LAYOUT_H

#include "twistor_jobs.h"

#define TWISTOR_MPEG2_PARAMETERS_ADDRESS 0 /* in data memory */

struct twistor_mpeg2_parameters {
  uint32_t macroblocks; /* row by row, each as its record and then its blocks */
  uint32_t macroblock_count;
  uint32_t macroblocks_across;
  uint32_t luma_bytes; /* of a frame */
  uint32_t reference_fields[4]; /* where they start: top and bottom of the frame before, and of the one after */
  uint32_t target; /* where the picture starts in its frame */
  uint32_t rgb_target; /* the same in a frame of RGB pixels, or 0 for none */
  uint32_t is_field;
  uint32_t is_progressive;
  uint32_t is_mpeg1;
  uint32_t is_422; /* chroma has as many rows as luma; otherwise half as many */
  uint32_t dc_multiplier;
  int32_t chroma_weights[4]; /* Cr's part in red, Cb's and Cr's in green, and Cb's in blue, / 32768 */
  uint16_t weights[128]; /* of luma, then of chroma: the non-intra matrix in the low bytes, intra above */
};

struct twistor_mpeg2_macroblock { /* the mean of up to two predictions, plus a residual */
  int16_t vectors[8]; /* by prediction and half: x and y, in half samples */
  int16_t source_fields[4]; /* by prediction and half: which of the reference fields */
  int16_t uses_prediction[2];
  int16_t predicts_fields; /* in a frame picture; otherwise the first half stands for the whole */
  int16_t has_field_dct;
  int16_t quantiser;
  int16_t is_intra;
  int16_t padding[2]; /* to whole beats of the bus */
};

#endif
