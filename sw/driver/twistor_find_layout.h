/* Written from the declarations in the program's microcode. Do not edit. */
/* clang-format off */
#ifndef TWISTOR_FIND_LAYOUT_H
#define TWISTOR_FIND_LAYOUT_H

#include <stdint.h>

#define TWISTOR_FIND_JOB_ADDRESS 0 /* in data memory */
#define TWISTOR_FIND_RESULT_ADDRESS 72 /* in data memory */
#define TWISTOR_FIND_DISTANCE_UNIT 128
#define TWISTOR_FIND_PAIR_MATCHED 1
#define TWISTOR_FIND_PAIR_INLIER 2
#define TWISTOR_FIND_MAX_BATCH 256
#define TWISTOR_FIND_MAX_OBJECT_FEATURES 65535
#define TWISTOR_FIND_MAX_TOLERANCE 512
#define TWISTOR_FIND_ROUND_TRIALS 256
#define TWISTOR_FIND_MAX_TRIALS 16384
#define TWISTOR_FIND_MIN_INLIERS 8
#define TWISTOR_FIND_SHIFT_UNIT 8192
#define TWISTOR_FIND_SIFT_JOB_ADDRESS 184 /* in data memory */

struct twistor_find_job { /* A place is in units, of which a pixel has 2^shift. */
  uint32_t object_address; /* of feature records as SIFT writes them, in any order */
  uint32_t object_count;
  uint32_t object_shift;
  uint32_t object_outline[8]; /* x and y of its corners, clockwise */
  uint32_t frame_shift;
  uint32_t ratio; /* hundredths */
  uint32_t tolerance; /* how far an inlier may be from its predicted place, in the frame's units */
  uint32_t max_trials; /* a multiple of ROUND_TRIALS */
  uint32_t seed; /* 16 bits */
  uint32_t probes_address; /* working memory: a probe for each of the frame's features */
  uint32_t pairs_address; /* a pair for each of the object's, up to a multiple of MAX_BATCH */
};

struct twistor_find_result { /* The fields after `found` count only if it is 1. */
  uint32_t status; /* SIFT's */
  uint32_t needed; /* likewise */
  uint32_t features; /* of the frame */
  uint32_t matches;
  uint32_t trials;
  uint32_t inliers;
  uint32_t found;
  int32_t model[9]; /* / 65536 */
  int32_t origin[4]; /* the pair that the model counts places from */
  int32_t corners[8]; /* the outline in the frame, in units / 256 */
};

struct twistor_find_pair { /* One of the object's features, and its match. */
  uint16_t object_x;
  uint16_t object_y;
  uint16_t frame_x;
  uint16_t frame_y;
  uint16_t distance; /* between the descriptors: its square / DISTANCE_UNIT */
  uint16_t state; /* 0 without a match, PAIR_MATCHED or PAIR_INLIER */
};

struct twistor_find_probe { /* What the search needs of a frame's feature, beside its descriptor. */
  uint32_t spread;
  uint16_t x;
  uint16_t y;
};

#endif
