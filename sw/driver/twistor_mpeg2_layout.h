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

/* NOLINTBEGIN: this is C */
/* Gives the fields whose defaults are numbers those. The others must be 0 beforehand. */
static inline void twistor_mpeg2_parameters_defaults(struct twistor_mpeg2_parameters* job) {
  (void)job;
}

/* Works out the fields that follow from others, and gives each buffer its address. Returns the bytes of window that
 * they need, or 0 if something is out of range. The caller may then point the job at inputs elsewhere. */
static inline uint32_t twistor_mpeg2_parameters_place(struct twistor_mpeg2_parameters* job) {
  uint64_t end = 0;
  job->macroblocks = twistor_take(&end, (uint64_t)(1 * (int64_t)job->macroblock_count * (40 + (128 * (6 + (2 * (int64_t)job->is_422))))));
  return end > UINT32_MAX ? 0 : (uint32_t)twistor_max((int64_t)end, 1);
}

/* Needs an idle core with the program loaded. twistor_start() then runs the job, as often as it is called. */
static inline enum twistor_error twistor_mpeg2_parameters_submit(const struct twistor_core* core, const struct twistor_mpeg2_parameters* job) {
  enum twistor_error error = TWISTOR_OK;
  if (!error) error = twistor_write_bytes(core, 0, &job->macroblocks, sizeof job->macroblocks);
  if (!error) error = twistor_write_bytes(core, 4, &job->macroblock_count, sizeof job->macroblock_count);
  if (!error) error = twistor_write_bytes(core, 8, &job->macroblocks_across, sizeof job->macroblocks_across);
  if (!error) error = twistor_write_bytes(core, 12, &job->luma_bytes, sizeof job->luma_bytes);
  if (!error) error = twistor_write_bytes(core, 16, &job->reference_fields, sizeof job->reference_fields);
  if (!error) error = twistor_write_bytes(core, 32, &job->target, sizeof job->target);
  if (!error) error = twistor_write_bytes(core, 36, &job->rgb_target, sizeof job->rgb_target);
  if (!error) error = twistor_write_bytes(core, 40, &job->is_field, sizeof job->is_field);
  if (!error) error = twistor_write_bytes(core, 44, &job->is_progressive, sizeof job->is_progressive);
  if (!error) error = twistor_write_bytes(core, 48, &job->is_mpeg1, sizeof job->is_mpeg1);
  if (!error) error = twistor_write_bytes(core, 52, &job->is_422, sizeof job->is_422);
  if (!error) error = twistor_write_bytes(core, 56, &job->dc_multiplier, sizeof job->dc_multiplier);
  if (!error) error = twistor_write_bytes(core, 60, &job->chroma_weights, sizeof job->chroma_weights);
  if (!error) error = twistor_write_bytes(core, 76, &job->weights, sizeof job->weights);
  return error;
}
/* NOLINTEND */

#endif
