/* What SIFT's microcode takes and gives, for a freestanding little-endian host. docs/sift.md describes the records. */
#ifndef TWISTOR_DRIVER_TWISTOR_SIFT_H
#define TWISTOR_DRIVER_TWISTOR_SIFT_H

#include "twistor.h"

#ifdef __cplusplus
extern "C" {
#endif

#define TWISTOR_SIFT_RECORD_VERSION 1u
#define TWISTOR_SIFT_MAX_SIDE 8192u

/* The start of data memory. Addresses count from the start of the window. */
struct twistor_sift_job {
  uint32_t image_address;
  uint32_t image_stride;
  uint32_t image_width;
  uint32_t image_height;
  uint32_t doubling;            /* 1 for first octave -1, else 0 */
  uint32_t candidate_threshold; /* 0.8 of the next */
  uint32_t contrast_threshold;  /* grey levels / 256 */
  uint32_t edge_threshold;      /* 4 r / (r + 1)^2, / 65536 */
  uint32_t max_features;        /* 0 keeps all */
  uint32_t maps_address;
  uint32_t map_pitch;
  uint32_t first_list;
  uint32_t second_list;
  uint32_t list_capacity;
  uint32_t results_address;
  uint32_t results_capacity;
  uint32_t root_sift; /* 1 for RootSIFT descriptors */
  uint32_t upright;   /* 1 for one feature at each point, at angle 0 */
  uint32_t mask_address;
  uint32_t mask_stride; /* 0 for no mask. Otherwise a feature whose nearest byte in the mask is 0 is dropped */
};

enum twistor_sift_status {
  TWISTOR_SIFT_COMPLETE,
  TWISTOR_SIFT_RESULTS_FULL, /* the results hold only `count` of the `needed` features */
  TWISTOR_SIFT_LISTS_FULL    /* there are no features, as list_capacity must be at least `needed` */
};

/* The results are this, then `count` features in no fixed order. */
struct twistor_sift_summary {
  uint32_t version;
  uint32_t status;
  uint32_t count;
  uint32_t needed;
};

struct twistor_sift_feature {
  uint16_t contrast; /* grey levels / 256 */
  int16_t octave;    /* one of its pixels is 2^octave pixels of the image */
  uint16_t y;
  uint16_t x;
  uint16_t level;
  uint16_t angle;   /* atan2(dI/dy, dI/dx) in turns / 65536 */
  int16_t y_offset; /* from that pixel, / 16384 */
  int16_t x_offset;
  uint16_t sigma; /* in the octave's pixels / 4096 */
  uint16_t reserved[3];
  uint8_t descriptor[128];
};

/* The microcode, in the twistor_sift_program.c that `make install` writes. */
extern const struct twistor_program twistor_sift_program;

/* A job with Lowe's thresholds, and capacities that photographs stay within. Change it, then place it. */
struct twistor_sift_job twistor_sift_default_job(uint32_t width, uint32_t height, bool doubling);

/* Gives the image, the results and the working memory their addresses, and returns the bytes of window that they need.
 * Returns 0 if the size or a capacity is out of range. The caller may then point the job at an image elsewhere. */
uint32_t twistor_sift_place(struct twistor_sift_job* job);

/* Needs an idle core with the microcode loaded. twistor_start() then runs the job. */
enum twistor_error twistor_sift_submit(const struct twistor_core* core, const struct twistor_sift_job* job);

#ifdef __cplusplus
}
#endif

#endif
