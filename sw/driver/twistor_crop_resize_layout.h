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

#endif
