/* Written from the declarations in the program's microcode. Do not edit. */
/* clang-format off */
#ifndef TWISTOR_FIND_LAYOUT_H
#define TWISTOR_FIND_LAYOUT_H

#include "twistor_jobs.h"

#define TWISTOR_FIND_JOB_ADDRESS 0 /* in data memory */
#define TWISTOR_FIND_RESULT_ADDRESS 80 /* in data memory */
#define TWISTOR_FIND_PROBE_BYTES 12 /* What the search needs of a frame's feature, beside its descriptor. */
#define TWISTOR_FIND_SKETCH_BYTES 42 /* Of a frame's descriptor, for pruning the search. */
#define TWISTOR_FIND_MOTION_SIMILARITY 4
#define TWISTOR_FIND_MOTION_AFFINE 6
#define TWISTOR_FIND_MOTION_HOMOGRAPHY 8
#define TWISTOR_FIND_FEW_FEATURES 1
#define TWISTOR_FIND_FEW_INLIERS 2
#define TWISTOR_FIND_CONTRADICTED 3
#define TWISTOR_FIND_COLLINEAR 4
#define TWISTOR_FIND_UNCERTAIN 5
#define TWISTOR_FIND_DISTANCE_UNIT 128
#define TWISTOR_FIND_NO_RANK 32767
#define TWISTOR_FIND_PAIR_MATCHED 1
#define TWISTOR_FIND_PAIR_INLIER 2
#define TWISTOR_FIND_MAX_BATCH 256
#define TWISTOR_FIND_MAX_OBJECT_FEATURES 65535
#define TWISTOR_FIND_MAX_COPIES 64
#define TWISTOR_FIND_MAX_TOLERANCE 512
#define TWISTOR_FIND_ROUND_TRIALS 64
#define TWISTOR_FIND_MAX_TRIALS 16384
#define TWISTOR_FIND_MIN_INLIERS 8
#define TWISTOR_FIND_ONE 16384
#define TWISTOR_FIND_SIFT_JOB_ADDRESS 216 /* in data memory */
#define TWISTOR_FIND_SIFT_SUMMARY_ADDRESS 296 /* in data memory */

struct twistor_find_job { /* Lengths are stored in units, 2^shift to a pixel, and the ratio in hundredths. */
  uint32_t object_address; /* those of one object after another, each's in any order */
  uint32_t all_features;
  uint32_t object_count; /* These three are the first `object`. */
  uint32_t object_width;
  uint32_t object_height;
  uint32_t objects_address; /* the others */
  uint32_t further_objects;
  uint32_t copies; /* Seek up to this many copies of each object */
  uint32_t motion;
  uint32_t frame_shift;
  uint32_t ratio; /* Limit of the nearest's distance over the second's */
  uint32_t tolerance; /* An inlier's largest error, in pixels */
  uint32_t max_error; /* The outline's largest predicted error, in pixels */
  uint32_t max_trials; /* Try no more samples than this */
  uint32_t seed; /* Vary the samples */
  uint32_t probes_address;
  uint32_t sketches_address;
  uint32_t pairs_address; /* for each copy of each object, one for each feature */
  uint32_t results_address; /* of each object, up to the first copy that is not found */
};

struct twistor_find_result { /* Of the last search. The fields after `found` are 0 unless it is 1. */
  uint32_t status; /* SIFT's */
  uint32_t needed; /* likewise */
  uint32_t features; /* of the frame */
  uint32_t matches;
  uint32_t trials;
  uint32_t inliers;
  uint32_t reason; /* 0, or why it is not found */
  uint32_t found;
  int32_t model[9]; /* a matrix, by rows */
  int32_t origin[4]; /* the pair that the model counts places from */
  int32_t corners[8]; /* the outline in the frame, in units / 256 */
  uint32_t error; /* that is to be expected of them, likewise */
  uint32_t visible; /* the share of the object that the inliers span, / 65536 */
  uint32_t model_shift; /* the object's */
  uint32_t first_pair; /* the number of the first that belongs to this copy */
};

struct twistor_find_object {
  uint32_t count; /* of its features */
  uint32_t width; /* of its picture */
  uint32_t height;
};

struct twistor_find_pair { /* One of the object's features, and its nearest in the frame. */
  uint16_t object_x;
  uint16_t object_y;
  uint16_t frame_x;
  uint16_t frame_y;
  uint16_t shape; /* the frame's feature's less the object's */
  int16_t rank; /* the lower the likelier; negative for a match; NO_RANK if none is nearest */
  uint16_t distance; /* between the descriptors: its square / DISTANCE_UNIT */
  uint16_t state; /* 0 without a match, PAIR_MATCHED or PAIR_INLIER */
};

#ifdef __cplusplus
struct twistor_find_options {
  uint32_t copies = 1;
  double ratio = 0.8;
  double tolerance = 3;
  double max_error = 8;
  uint32_t max_trials = 2048;
  uint32_t seed = 0;

  template <typename Self, typename Visit>
  static void each(Self& self, Visit visit) {
    visit(twistor_option{"copies", 1, 64, R"(Seek up to this many copies of each object)"}, self.copies);
    visit(twistor_option{"ratio", 0.01, 1, R"(Limit of the nearest's distance over the second's)"}, self.ratio);
    visit(twistor_option{"tolerance", 0.01, 2147483647, R"(An inlier's largest error, in pixels)"}, self.tolerance);
    visit(twistor_option{"max_error", 0.01, 1000000000, R"(The outline's largest predicted error, in pixels)"}, self.max_error);
    visit(twistor_option{"max_trials", 1, 16384, R"(Try no more samples than this)"}, self.max_trials);
    visit(twistor_option{"seed", 0, 65535, R"(Vary the samples)"}, self.seed);
  }
};
#endif

#endif
