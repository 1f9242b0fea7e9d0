/* Written from the declarations in the program's microcode. Do not edit. */
/* clang-format off */
#ifndef TWISTOR_FIND_LAYOUT_H
#define TWISTOR_FIND_LAYOUT_H

#include "twistor_jobs.h"

#define TWISTOR_FIND_JOB_ADDRESS 0 /* in data memory */
#define TWISTOR_FIND_RESULT_ADDRESS 80 /* in data memory */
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
  int16_t rank; /* the lower the likelier; even for a match; NO_RANK if none is nearest */
  uint16_t distance; /* between the descriptors: its square / DISTANCE_UNIT */
  uint16_t state; /* 0 without a match, PAIR_MATCHED or PAIR_INLIER */
};

struct twistor_find_probe { /* What the search needs of a frame's feature, beside its descriptor. */
  uint32_t spread;
  uint16_t x;
  uint16_t y;
  uint16_t shape; /* 256 times its angle in turns / 256, plus its size in octaves / 8 */
  uint16_t spare;
};

struct twistor_find_sketch { /* Of a frame's descriptor, for pruning the search. */
  uint16_t spread;
  uint8_t waves[64];
};

/* NOLINTBEGIN: this is C */
struct twistor_find_arguments { /* With those of linked programs. */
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
  uint32_t sift_image_address;
  uint32_t sift_image_stride; /* bytes from row to row */
  uint32_t sift_image_width;
  uint32_t sift_image_height;
  uint32_t sift_doubling;
  uint32_t sift_candidate_threshold;
  uint32_t sift_contrast_threshold; /* Least contrast, of full scale: OpenCV's contrastThreshold / 3 */
  uint32_t sift_edge_threshold;
  uint32_t sift_max_features; /* Keep this many, of the highest contrast; 0 keeps all */
  uint32_t sift_maps_address;
  uint32_t sift_map_pitch; /* bytes from row to row, in every octave */
  uint32_t sift_first_list;
  uint32_t sift_second_list;
  uint32_t sift_list_capacity;
  uint32_t sift_results_address;
  uint32_t sift_results_capacity;
  uint32_t sift_root_sift; /* Make RootSIFT descriptors */
  uint32_t sift_upright; /* Give each point one feature, at angle 0 */
  uint32_t sift_mask_address; /* a feature whose nearest byte of it is 0 is dropped */
  uint32_t sift_mask_stride; /* 0 for no mask */
};

struct twistor_find_results { /* With those of linked programs. */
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
  uint32_t sift_version;
  uint32_t sift_status;
  uint32_t sift_count;
  uint32_t sift_needed; /* features found, or records that a list had to hold */
};

/* Gives the fields whose defaults are numbers those. The others must be 0 beforehand. */
static inline void twistor_find_arguments_defaults(struct twistor_find_arguments* job) {
  job->copies = 1;
  job->motion = 8;
  job->ratio = 80;
  job->max_trials = 2048;
  job->sift_doubling = 1;
  job->sift_candidate_threshold = 696;
  job->sift_contrast_threshold = 870;
  job->sift_edge_threshold = 21665;
}

/* Works out the fields that follow from others, and gives each buffer its address. Returns the bytes of window that
 * they need, or 0 if something is out of range. The caller may then point the job at inputs elsewhere. */
static inline uint32_t twistor_find_arguments_place(struct twistor_find_arguments* job) {
  uint64_t end = 0;
  job->object_address = twistor_take(&end, (uint64_t)(152 * (int64_t)job->all_features));
  const int64_t its_object_count = (int64_t)job->all_features;
  if ((int64_t)(uint32_t)its_object_count != its_object_count) return 0;
  if (job->object_count == 0) job->object_count = (uint32_t)its_object_count;
  if (!twistor_within((int64_t)job->object_count, 0, twistor_min((int64_t)job->all_features, 65535))) return 0;
  if (!twistor_within((int64_t)job->object_width, 1, 8192)) return 0;
  if (!twistor_within((int64_t)job->object_height, 1, 8192)) return 0;
  job->objects_address = twistor_take(&end, (uint64_t)(12 * (int64_t)job->further_objects));
  if (!twistor_within((int64_t)job->copies, 1, 64)) return 0;
  if (!twistor_within((int64_t)job->motion, 4, 8)) return 0;
  const int64_t its_sift_image_width = (int64_t)job->sift_image_stride;
  if ((int64_t)(uint32_t)its_sift_image_width != its_sift_image_width) return 0;
  if (job->sift_image_width == 0) job->sift_image_width = (uint32_t)its_sift_image_width;
  if (!twistor_within((int64_t)job->sift_image_width, 1, twistor_min((int64_t)job->sift_image_stride, 8192))) return 0;
  if (!twistor_within((int64_t)job->sift_image_height, 1, 8192)) return 0;
  const int64_t its_side = twistor_max((int64_t)job->sift_image_width, (int64_t)job->sift_image_height);
  (void)its_side;
  const int64_t its_frame_shift = ((((2 + (its_side <= 4096)) + (its_side <= 2048)) + (its_side <= 1024)) + (its_side <= 512));
  if ((int64_t)(uint32_t)its_frame_shift != its_frame_shift) return 0;
  job->frame_shift = (uint32_t)its_frame_shift;
  if (!twistor_within((int64_t)job->ratio, twistor_min(1, 100), twistor_max(1, 100))) return 0;
  const int64_t its_tolerance = ((int64_t)((192 * ((int64_t)1 << (int64_t)job->frame_shift)) + 63) >> 6);
  if ((int64_t)(uint32_t)its_tolerance != its_tolerance) return 0;
  if (job->tolerance == 0) job->tolerance = (uint32_t)its_tolerance;
  if (!twistor_within((int64_t)job->tolerance, twistor_min(((int64_t)((1 * ((int64_t)1 << (int64_t)job->frame_shift)) + 63) >> 6), ((int64_t)(((64 * ((int64_t)512 >> (int64_t)job->frame_shift)) * ((int64_t)1 << (int64_t)job->frame_shift)) + 63) >> 6)), twistor_max(((int64_t)((1 * ((int64_t)1 << (int64_t)job->frame_shift)) + 63) >> 6), ((int64_t)(((64 * ((int64_t)512 >> (int64_t)job->frame_shift)) * ((int64_t)1 << (int64_t)job->frame_shift)) + 63) >> 6)))) return 0;
  const int64_t its_max_error = twistor_min(((int64_t)((512 * ((int64_t)1 << (int64_t)job->frame_shift)) + 63) >> 6), 2147483647);
  if ((int64_t)(uint32_t)its_max_error != its_max_error) return 0;
  if (job->max_error == 0) job->max_error = (uint32_t)its_max_error;
  if (!twistor_within((int64_t)job->max_error, twistor_min(twistor_min(((int64_t)((1 * ((int64_t)1 << (int64_t)job->frame_shift)) + 63) >> 6), 2147483647), twistor_min(((int64_t)((64000000000 * ((int64_t)1 << (int64_t)job->frame_shift)) + 63) >> 6), 2147483647)), twistor_max(twistor_min(((int64_t)((1 * ((int64_t)1 << (int64_t)job->frame_shift)) + 63) >> 6), 2147483647), twistor_min(((int64_t)((64000000000 * ((int64_t)1 << (int64_t)job->frame_shift)) + 63) >> 6), 2147483647)))) return 0;
  if (!twistor_within((int64_t)job->max_trials, 1, 16384)) return 0;
  if (!twistor_within((int64_t)job->seed, 0, 65535)) return 0;
  if (!twistor_within((int64_t)job->sift_doubling, 0, 1)) return 0;
  const int64_t its_sift_first_width = (((int64_t)(int64_t)job->sift_image_width << (int64_t)job->sift_doubling) - (int64_t)job->sift_doubling);
  (void)its_sift_first_width;
  const int64_t its_sift_first_height = (((int64_t)(int64_t)job->sift_image_height << (int64_t)job->sift_doubling) - (int64_t)job->sift_doubling);
  (void)its_sift_first_height;
  const int64_t its_sift_results_capacity = (twistor_quotient((its_sift_first_width * its_sift_first_height), 64) + 256);
  if ((int64_t)(uint32_t)its_sift_results_capacity != its_sift_results_capacity) return 0;
  if (job->sift_results_capacity == 0) job->sift_results_capacity = (uint32_t)its_sift_results_capacity;
  if (!twistor_within((int64_t)job->sift_results_capacity, 1, 4294967295)) return 0;
  job->probes_address = twistor_take(&end, (uint64_t)(12 * (int64_t)job->sift_results_capacity));
  job->sketches_address = twistor_take(&end, (uint64_t)(66 * ((int64_t)job->sift_results_capacity + 256)));
  job->pairs_address = twistor_take(&end, (uint64_t)(16 * (((int64_t)job->all_features * (int64_t)job->copies) + 256)));
  job->results_address = twistor_take(&end, (uint64_t)(132 * ((int64_t)job->further_objects + 1) * (int64_t)job->copies));
  job->sift_image_address = twistor_take(&end, (uint64_t)(1 * (int64_t)job->sift_image_height * (int64_t)job->sift_image_stride));
  if (!twistor_within((int64_t)job->sift_contrast_threshold, twistor_min(0, 32640), twistor_max(0, 32640))) return 0;
  if (!twistor_within((int64_t)job->sift_max_features, 0, 4294967295)) return 0;
  const int64_t its_sift_map_pitch = (twistor_quotient((its_sift_first_width + 7), 8) * 8);
  if ((int64_t)(uint32_t)its_sift_map_pitch != its_sift_map_pitch) return 0;
  job->sift_map_pitch = (uint32_t)its_sift_map_pitch;
  job->sift_maps_address = twistor_take(&end, (uint64_t)(1 * ((4 * (its_sift_first_height + 110)) + 56) * (int64_t)job->sift_map_pitch));
  const int64_t its_sift_list_capacity = (twistor_quotient((its_sift_first_width * its_sift_first_height), 24) + 256);
  if ((int64_t)(uint32_t)its_sift_list_capacity != its_sift_list_capacity) return 0;
  if (job->sift_list_capacity == 0) job->sift_list_capacity = (uint32_t)its_sift_list_capacity;
  if (!twistor_within((int64_t)job->sift_list_capacity, 1, 4294967295)) return 0;
  job->sift_first_list = twistor_take(&end, (uint64_t)(32 * (int64_t)job->sift_list_capacity));
  job->sift_second_list = twistor_take(&end, (uint64_t)(32 * (int64_t)job->sift_list_capacity));
  job->sift_results_address = twistor_take(&end, (uint64_t)(1 * (16 + ((int64_t)job->sift_results_capacity * 152))));
  if (!twistor_within((int64_t)job->sift_root_sift, 0, 1)) return 0;
  if (!twistor_within((int64_t)job->sift_upright, 0, 1)) return 0;
  job->sift_mask_address = twistor_take(&end, (uint64_t)(1 * (int64_t)job->sift_image_height * (int64_t)job->sift_mask_stride));
  if ((((int64_t)job->sift_mask_stride == 0) != 0 || ((int64_t)job->sift_mask_stride >= (int64_t)job->sift_image_width) != 0) == 0) return 0; /* the mask is narrower than the image */
  return end > UINT32_MAX ? 0 : (uint32_t)twistor_max((int64_t)end, 1);
}

/* Needs an idle core with the program loaded. twistor_start() then runs the job, as often as it is called. */
static inline enum twistor_error twistor_find_arguments_submit(const struct twistor_core* core, const struct twistor_find_arguments* job) {
  enum twistor_error error = TWISTOR_OK;
  if (!error) error = twistor_write_bytes(core, 0, &job->object_address, sizeof job->object_address);
  if (!error) error = twistor_write_bytes(core, 4, &job->all_features, sizeof job->all_features);
  if (!error) error = twistor_write_bytes(core, 8, &job->object_count, sizeof job->object_count);
  if (!error) error = twistor_write_bytes(core, 12, &job->object_width, sizeof job->object_width);
  if (!error) error = twistor_write_bytes(core, 16, &job->object_height, sizeof job->object_height);
  if (!error) error = twistor_write_bytes(core, 20, &job->objects_address, sizeof job->objects_address);
  if (!error) error = twistor_write_bytes(core, 24, &job->further_objects, sizeof job->further_objects);
  if (!error) error = twistor_write_bytes(core, 28, &job->copies, sizeof job->copies);
  if (!error) error = twistor_write_bytes(core, 32, &job->motion, sizeof job->motion);
  if (!error) error = twistor_write_bytes(core, 36, &job->frame_shift, sizeof job->frame_shift);
  if (!error) error = twistor_write_bytes(core, 40, &job->ratio, sizeof job->ratio);
  if (!error) error = twistor_write_bytes(core, 44, &job->tolerance, sizeof job->tolerance);
  if (!error) error = twistor_write_bytes(core, 48, &job->max_error, sizeof job->max_error);
  if (!error) error = twistor_write_bytes(core, 52, &job->max_trials, sizeof job->max_trials);
  if (!error) error = twistor_write_bytes(core, 56, &job->seed, sizeof job->seed);
  if (!error) error = twistor_write_bytes(core, 60, &job->probes_address, sizeof job->probes_address);
  if (!error) error = twistor_write_bytes(core, 64, &job->sketches_address, sizeof job->sketches_address);
  if (!error) error = twistor_write_bytes(core, 68, &job->pairs_address, sizeof job->pairs_address);
  if (!error) error = twistor_write_bytes(core, 72, &job->results_address, sizeof job->results_address);
  if (!error) error = twistor_write_bytes(core, 216, &job->sift_image_address, sizeof job->sift_image_address);
  if (!error) error = twistor_write_bytes(core, 220, &job->sift_image_stride, sizeof job->sift_image_stride);
  if (!error) error = twistor_write_bytes(core, 224, &job->sift_image_width, sizeof job->sift_image_width);
  if (!error) error = twistor_write_bytes(core, 228, &job->sift_image_height, sizeof job->sift_image_height);
  if (!error) error = twistor_write_bytes(core, 232, &job->sift_doubling, sizeof job->sift_doubling);
  if (!error) error = twistor_write_bytes(core, 236, &job->sift_candidate_threshold, sizeof job->sift_candidate_threshold);
  if (!error) error = twistor_write_bytes(core, 240, &job->sift_contrast_threshold, sizeof job->sift_contrast_threshold);
  if (!error) error = twistor_write_bytes(core, 244, &job->sift_edge_threshold, sizeof job->sift_edge_threshold);
  if (!error) error = twistor_write_bytes(core, 248, &job->sift_max_features, sizeof job->sift_max_features);
  if (!error) error = twistor_write_bytes(core, 252, &job->sift_maps_address, sizeof job->sift_maps_address);
  if (!error) error = twistor_write_bytes(core, 256, &job->sift_map_pitch, sizeof job->sift_map_pitch);
  if (!error) error = twistor_write_bytes(core, 260, &job->sift_first_list, sizeof job->sift_first_list);
  if (!error) error = twistor_write_bytes(core, 264, &job->sift_second_list, sizeof job->sift_second_list);
  if (!error) error = twistor_write_bytes(core, 268, &job->sift_list_capacity, sizeof job->sift_list_capacity);
  if (!error) error = twistor_write_bytes(core, 272, &job->sift_results_address, sizeof job->sift_results_address);
  if (!error) error = twistor_write_bytes(core, 276, &job->sift_results_capacity, sizeof job->sift_results_capacity);
  if (!error) error = twistor_write_bytes(core, 280, &job->sift_root_sift, sizeof job->sift_root_sift);
  if (!error) error = twistor_write_bytes(core, 284, &job->sift_upright, sizeof job->sift_upright);
  if (!error) error = twistor_write_bytes(core, 288, &job->sift_mask_address, sizeof job->sift_mask_address);
  if (!error) error = twistor_write_bytes(core, 292, &job->sift_mask_stride, sizeof job->sift_mask_stride);
  return error;
}

static inline enum twistor_error twistor_find_results_read(const struct twistor_core* core, struct twistor_find_results* results) {
  enum twistor_error error = TWISTOR_OK;
  if (!error) error = twistor_read_bytes(core, 80, &results->status, sizeof results->status);
  if (!error) error = twistor_read_bytes(core, 84, &results->needed, sizeof results->needed);
  if (!error) error = twistor_read_bytes(core, 88, &results->features, sizeof results->features);
  if (!error) error = twistor_read_bytes(core, 92, &results->matches, sizeof results->matches);
  if (!error) error = twistor_read_bytes(core, 96, &results->trials, sizeof results->trials);
  if (!error) error = twistor_read_bytes(core, 100, &results->inliers, sizeof results->inliers);
  if (!error) error = twistor_read_bytes(core, 104, &results->reason, sizeof results->reason);
  if (!error) error = twistor_read_bytes(core, 108, &results->found, sizeof results->found);
  if (!error) error = twistor_read_bytes(core, 112, &results->model, sizeof results->model);
  if (!error) error = twistor_read_bytes(core, 148, &results->origin, sizeof results->origin);
  if (!error) error = twistor_read_bytes(core, 164, &results->corners, sizeof results->corners);
  if (!error) error = twistor_read_bytes(core, 196, &results->error, sizeof results->error);
  if (!error) error = twistor_read_bytes(core, 200, &results->visible, sizeof results->visible);
  if (!error) error = twistor_read_bytes(core, 204, &results->model_shift, sizeof results->model_shift);
  if (!error) error = twistor_read_bytes(core, 208, &results->first_pair, sizeof results->first_pair);
  if (!error) error = twistor_read_bytes(core, 296, &results->sift_version, sizeof results->sift_version);
  if (!error) error = twistor_read_bytes(core, 300, &results->sift_status, sizeof results->sift_status);
  if (!error) error = twistor_read_bytes(core, 304, &results->sift_count, sizeof results->sift_count);
  if (!error) error = twistor_read_bytes(core, 308, &results->sift_needed, sizeof results->sift_needed);
  return error;
}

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
/* NOLINTEND */

#endif
