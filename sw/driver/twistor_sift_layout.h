/* Written from the declarations in the program's microcode. Do not edit. */
/* clang-format off */
#ifndef TWISTOR_SIFT_LAYOUT_H
#define TWISTOR_SIFT_LAYOUT_H

#include <stdint.h>

#define TWISTOR_SIFT_JOB_ADDRESS 0 /* in data memory */
#define TWISTOR_SIFT_RECORD_VERSION 1
#define TWISTOR_SIFT_STATUS_COMPLETE 0
#define TWISTOR_SIFT_STATUS_RESULTS_FULL 1
#define TWISTOR_SIFT_STATUS_LISTS_FULL 2
#define TWISTOR_SIFT_MIN_OCTAVE_SIDE 12
#define TWISTOR_SIFT_MAPS 4
#define TWISTOR_SIFT_MAP_SPARE_ROWS 9 /* beyond height / 2, for the rows that the levels lag each other by */
#define TWISTOR_SIFT_APRON_ROWS 28 /* a window may be read this far beyond its map */

struct twistor_sift_job { /* Addresses count from the start of the window. */
  uint32_t image_address;
  uint32_t image_stride; /* bytes from row to row */
  uint32_t image_width;
  uint32_t image_height;
  uint32_t doubling; /* 1 for first octave -1, else 0 */
  uint32_t candidate_threshold; /* 0.8 of the next */
  uint32_t contrast_threshold; /* grey levels / 256 */
  uint32_t edge_threshold; /* 4 r / (r + 1)^2, / 65536 */
  uint32_t max_features; /* 0 keeps all */
  uint32_t maps_address; /* the gradient maps, with APRON_ROWS before and after them */
  uint32_t map_pitch; /* bytes from row to row, in every octave */
  uint32_t first_list;
  uint32_t second_list;
  uint32_t list_capacity; /* records in each list */
  uint32_t results_address;
  uint32_t results_capacity; /* features */
  uint32_t root_sift; /* 1 for RootSIFT descriptors */
  uint32_t upright; /* 1 for one feature at each point, at angle 0 */
  uint32_t mask_address;
  uint32_t mask_stride; /* 0 for no mask; else a feature whose nearest byte of it is 0 is dropped */
};

struct twistor_sift_summary { /* The results are this, then `count` features in no fixed order. */
  uint32_t version;
  uint32_t status;
  uint32_t count;
  uint32_t needed; /* features found, or records that a list had to hold */
};

struct twistor_sift_feature {
  uint16_t contrast; /* grey levels / 256 */
  int16_t octave; /* one of its pixels is 2^octave pixels of the image */
  uint16_t y;
  uint16_t x;
  uint16_t level;
  uint16_t angle; /* atan2(dI/dy, dI/dx) in turns / 65536 */
  int16_t y_offset; /* from that pixel, / 16384 */
  int16_t x_offset;
  uint16_t sigma; /* in the octave's pixels / 4096 */
  uint16_t reserved[3];
  uint8_t descriptor[128];
};

struct twistor_sift_point { /* What the lists hold after refinement. It opens as a feature does. */
  uint16_t contrast;
  int16_t octave;
  uint16_t y;
  uint16_t x;
  uint16_t level;
  uint16_t angle;
  int16_t y_offset;
  int16_t x_offset;
  uint16_t sigma;
  uint16_t bucket; /* 4 * (scale class + 1), or 0 for a rejected candidate */
  uint32_t address; /* of its nearest gradient sample, from maps_address */
  uint16_t scale; /* (fitted level + 0.5) * 64 */
  uint16_t map_width;
  uint16_t map_height;
  uint16_t spare;
};

#endif
