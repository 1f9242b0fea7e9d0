/* Written from the declarations in the program's microcode. Do not edit. */
/* clang-format off */
#ifndef TWISTOR_CROP_RESIZE_LAYOUT_H
#define TWISTOR_CROP_RESIZE_LAYOUT_H

#include "twistor_jobs.h"

#define TWISTOR_CROP_RESIZE_ALIGN_CORNERS 0
#define TWISTOR_CROP_RESIZE_STRICT_ALIGN_CORNERS 1
#define TWISTOR_CROP_RESIZE_OFFSET_CORNERS 2
#define TWISTOR_CROP_RESIZE_DEFAULT 3
#define TWISTOR_CROP_RESIZE_UNALIGN_CORNERS 4
#define TWISTOR_CROP_RESIZE_PARAMETERS_ADDRESS 0 /* in data memory */

struct twistor_crop_resize_box { /* edges are in pixels / 65536, and may be reversed */
  int32_t x_edges[2];
  int32_t y_edges[2];
  uint32_t image_width;
  uint32_t image_height;
  uint32_t image; /* planes of bytes, one for each channel */
};

struct twistor_crop_resize_parameters {
  uint32_t boxes;
  uint32_t box_count;
  uint32_t channels;
  uint32_t crops; /* grey levels / 256 */
  uint32_t crop_width;
  uint32_t crop_height;
  uint32_t sampling;
  uint32_t nearest; /* 1 for the nearest pixel, and 0 to interpolate */
  uint32_t extrapolation; /* grey levels / 256 */
};

/* NOLINTBEGIN: this is C */
/* Gives the fields whose defaults are numbers those. The others must be 0 beforehand. */
static inline void twistor_crop_resize_parameters_defaults(struct twistor_crop_resize_parameters* job) {
  job->channels = 1;
}

/* Works out the fields that follow from others, and gives each buffer its address. Returns the bytes of window that
 * they need, or 0 if something is out of range. The caller may then point the job at inputs elsewhere. */
static inline uint32_t twistor_crop_resize_parameters_place(struct twistor_crop_resize_parameters* job) {
  uint64_t end = 0;
  job->boxes = twistor_take(&end, (uint64_t)(28 * (int64_t)job->box_count));
  if (!twistor_within((int64_t)job->crop_height, 1, 65535)) return 0;
  if (!twistor_within((int64_t)job->crop_width, 1, 65535)) return 0;
  job->crops = twistor_take(&end, (uint64_t)(2 * (int64_t)job->box_count * (int64_t)job->channels * (int64_t)job->crop_height * (int64_t)job->crop_width));
  if (!twistor_within((int64_t)job->sampling, 0, 4)) return 0;
  if (!twistor_within((int64_t)job->nearest, 0, 1)) return 0;
  if (!twistor_within((int64_t)job->extrapolation, 0, 65535)) return 0;
  return end > UINT32_MAX ? 0 : (uint32_t)twistor_max((int64_t)end, 1);
}

/* Needs an idle core with the program loaded. twistor_start() then runs the job, as often as it is called. */
static inline enum twistor_error twistor_crop_resize_parameters_submit(const struct twistor_core* core, const struct twistor_crop_resize_parameters* job) {
  enum twistor_error error = TWISTOR_OK;
  if (!error) error = twistor_write_bytes(core, 0, &job->boxes, sizeof job->boxes);
  if (!error) error = twistor_write_bytes(core, 4, &job->box_count, sizeof job->box_count);
  if (!error) error = twistor_write_bytes(core, 8, &job->channels, sizeof job->channels);
  if (!error) error = twistor_write_bytes(core, 12, &job->crops, sizeof job->crops);
  if (!error) error = twistor_write_bytes(core, 16, &job->crop_width, sizeof job->crop_width);
  if (!error) error = twistor_write_bytes(core, 20, &job->crop_height, sizeof job->crop_height);
  if (!error) error = twistor_write_bytes(core, 24, &job->sampling, sizeof job->sampling);
  if (!error) error = twistor_write_bytes(core, 28, &job->nearest, sizeof job->nearest);
  if (!error) error = twistor_write_bytes(core, 32, &job->extrapolation, sizeof job->extrapolation);
  return error;
}
/* NOLINTEND */

#endif
