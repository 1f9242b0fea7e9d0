/* Written from the declarations in the program's microcode. Do not edit. */
/* clang-format off */
#ifndef TWISTOR_SIFT_LAYOUT_H
#define TWISTOR_SIFT_LAYOUT_H

#include "twistor_jobs.h"

#define TWISTOR_SIFT_MAX_IMAGE_SIDE 8192
#define TWISTOR_SIFT_JOB_ADDRESS 0 /* in data memory */
#define TWISTOR_SIFT_RECORD_VERSION 1
#define TWISTOR_SIFT_STATUS_COMPLETE 0
#define TWISTOR_SIFT_STATUS_RESULTS_FULL 1
#define TWISTOR_SIFT_STATUS_LISTS_FULL 2
#define TWISTOR_SIFT_SUMMARY_ADDRESS 80 /* in data memory */
#define TWISTOR_SIFT_MIN_OCTAVE_SIDE 12
#define TWISTOR_SIFT_MAPS 4
#define TWISTOR_SIFT_MAP_SPARE_ROWS 9 /* beyond height / 2, for the rows that the walk stores past the end */
#define TWISTOR_SIFT_APRON_ROWS 28 /* a window may be read this far beyond its map */

struct twistor_sift_job { /* Addresses count from the start of the window. */
  uint32_t image_address;
  uint32_t image_stride; /* bytes from row to row */
  uint32_t image_width;
  uint32_t image_height;
  uint32_t doubling;
  uint32_t candidate_threshold;
  uint32_t contrast_threshold; /* Least contrast, of full scale: OpenCV's contrastThreshold / 3 */
  uint32_t edge_threshold;
  uint32_t max_features; /* Keep this many, of the highest contrast; 0 keeps all */
  uint32_t maps_address;
  uint32_t map_pitch; /* bytes from row to row, in every octave */
  uint32_t first_list;
  uint32_t second_list;
  uint32_t list_capacity;
  uint32_t results_address;
  uint32_t results_capacity;
  uint32_t root_sift; /* Make RootSIFT descriptors */
  uint32_t upright; /* Give each point one feature, at angle 0 */
  uint32_t mask_address; /* a feature whose nearest byte of it is 0 is dropped */
  uint32_t mask_stride; /* 0 for no mask */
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

/* NOLINTBEGIN: this is C */
/* Gives the fields whose defaults are numbers those. The others must be 0 beforehand. */
static inline void twistor_sift_job_defaults(struct twistor_sift_job* job) {
  job->doubling = 1;
  job->candidate_threshold = 696;
  job->contrast_threshold = 870;
  job->edge_threshold = 21665;
}

/* Works out the fields that follow from others, and gives each buffer its address. Returns the bytes of window that
 * they need, or 0 if something is out of range. The caller may then point the job at inputs elsewhere. */
static inline uint32_t twistor_sift_job_place(struct twistor_sift_job* job) {
  uint64_t end = 0;
  if (!twistor_within((int64_t)job->image_height, 1, 8192)) return 0;
  job->image_address = twistor_take(&end, (uint64_t)(1 * (int64_t)job->image_height * (int64_t)job->image_stride));
  const int64_t its_image_width = (int64_t)job->image_stride;
  if ((int64_t)(uint32_t)its_image_width != its_image_width) return 0;
  if (job->image_width == 0) job->image_width = (uint32_t)its_image_width;
  if (!twistor_within((int64_t)job->image_width, 1, twistor_min((int64_t)job->image_stride, 8192))) return 0;
  if (!twistor_within((int64_t)job->doubling, 0, 1)) return 0;
  if (!twistor_within((int64_t)job->contrast_threshold, twistor_min(0, 32640), twistor_max(0, 32640))) return 0;
  if (!twistor_within((int64_t)job->max_features, 0, 4294967295)) return 0;
  const int64_t its_first_height = (((int64_t)(int64_t)job->image_height << (int64_t)job->doubling) - (int64_t)job->doubling);
  const int64_t its_first_width = (((int64_t)(int64_t)job->image_width << (int64_t)job->doubling) - (int64_t)job->doubling);
  const int64_t its_map_pitch = (twistor_quotient((its_first_width + 7), 8) * 8);
  if ((int64_t)(uint32_t)its_map_pitch != its_map_pitch) return 0;
  job->map_pitch = (uint32_t)its_map_pitch;
  job->maps_address = twistor_take(&end, (uint64_t)(1 * ((4 * (its_first_height + 110)) + 56) * (int64_t)job->map_pitch));
  const int64_t its_list_capacity = (twistor_quotient((its_first_width * its_first_height), 24) + 256);
  if ((int64_t)(uint32_t)its_list_capacity != its_list_capacity) return 0;
  if (job->list_capacity == 0) job->list_capacity = (uint32_t)its_list_capacity;
  if (!twistor_within((int64_t)job->list_capacity, 1, 4294967295)) return 0;
  job->first_list = twistor_take(&end, (uint64_t)(32 * (int64_t)job->list_capacity));
  job->second_list = twistor_take(&end, (uint64_t)(32 * (int64_t)job->list_capacity));
  const int64_t its_results_capacity = (twistor_quotient((its_first_width * its_first_height), 64) + 256);
  if ((int64_t)(uint32_t)its_results_capacity != its_results_capacity) return 0;
  if (job->results_capacity == 0) job->results_capacity = (uint32_t)its_results_capacity;
  if (!twistor_within((int64_t)job->results_capacity, 1, 4294967295)) return 0;
  job->results_address = twistor_take(&end, (uint64_t)(1 * (16 + ((int64_t)job->results_capacity * 152))));
  if (!twistor_within((int64_t)job->root_sift, 0, 1)) return 0;
  if (!twistor_within((int64_t)job->upright, 0, 1)) return 0;
  job->mask_address = twistor_take(&end, (uint64_t)(1 * (int64_t)job->image_height * (int64_t)job->mask_stride));
  if ((((int64_t)job->mask_stride == 0) != 0 || ((int64_t)job->mask_stride >= (int64_t)job->image_width) != 0) == 0) return 0; /* the mask is narrower than the image */
  return end > UINT32_MAX ? 0 : (uint32_t)twistor_max((int64_t)end, 1);
}

/* Needs an idle core with the program loaded. twistor_start() then runs the job, as often as it is called. */
static inline enum twistor_error twistor_sift_job_submit(const struct twistor_core* core, const struct twistor_sift_job* job) {
  return twistor_write_bytes(core, 0, (const char*)job + offsetof(struct twistor_sift_job, image_address), 80);
}

static inline enum twistor_error twistor_sift_summary_read(const struct twistor_core* core, struct twistor_sift_summary* results) {
  return twistor_read_bytes(core, 80, (char*)results + offsetof(struct twistor_sift_summary, version), 16);
}
/* NOLINTEND */

#ifdef __cplusplus
struct twistor_sift_options {
  int first_octave = -1;
  double contrast_threshold = 0.013333333333333334;
  double edge_ratio = 10;
  uint32_t max_features = 0;
  bool root_sift = false;
  bool upright = false;

  template <typename Self, typename Visit>
  static void each(Self& self, Visit visit) {
    visit(twistor_option{"first_octave", -1, 0, R"(-1 doubles the image first)"}, self.first_octave);
    visit(twistor_option{"contrast_threshold", 0, 0.5, R"(Least contrast, of full scale: OpenCV's contrastThreshold / 3)"}, self.contrast_threshold);
    visit(twistor_option{"edge_ratio", 1, 1000, R"(Largest ratio of curvatures, as OpenCV's edgeThreshold)"}, self.edge_ratio);
    visit(twistor_option{"max_features", 0, 4294967295, R"(Keep this many, of the highest contrast; 0 keeps all)"}, self.max_features);
    visit(twistor_option{"root_sift", 0, 1, R"(Make RootSIFT descriptors)"}, self.root_sift);
    visit(twistor_option{"upright", 0, 1, R"(Give each point one feature, at angle 0)"}, self.upright);
  }
};
#endif

#endif
