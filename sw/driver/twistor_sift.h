/* What SIFT's microcode takes and gives, for a freestanding little-endian host. docs/use/sift.md describes the records.
 */
#ifndef TWISTOR_DRIVER_TWISTOR_SIFT_H
#define TWISTOR_DRIVER_TWISTOR_SIFT_H

#include "twistor.h"
#include "twistor_sift_layout.h" /* the job, the summary and the feature */

#ifdef __cplusplus
extern "C" {
#endif

#define TWISTOR_SIFT_MAX_SIDE TWISTOR_SIFT_MAX_IMAGE_SIDE

enum twistor_sift_status {
  TWISTOR_SIFT_COMPLETE = TWISTOR_SIFT_STATUS_COMPLETE,
  /* The results hold only `count` of the `needed` features. */
  TWISTOR_SIFT_RESULTS_FULL = TWISTOR_SIFT_STATUS_RESULTS_FULL,
  /* There are no features, as list_capacity must be at least `needed`. */
  TWISTOR_SIFT_LISTS_FULL = TWISTOR_SIFT_STATUS_LISTS_FULL
};

/* The microcode, in the twistor_sift_program.c that `make install` writes. */
extern const struct twistor_program twistor_sift_program;

/* A job with Lowe's thresholds, and capacities that photographs stay within. Change it, then place it. */
struct twistor_sift_job twistor_sift_default_job(uint32_t width, uint32_t height, bool doubling);

/* Gives the image, the mask if it has a stride, the results and the working memory their addresses, and returns the
 * bytes of window that they need. Returns 0 if the size or a capacity is out of range. The caller may then point the
 * job at an image elsewhere. */
uint32_t twistor_sift_place(struct twistor_sift_job* job);

/* Needs an idle core with the microcode loaded. twistor_start() then runs the job. */
enum twistor_error twistor_sift_submit(const struct twistor_core* core, const struct twistor_sift_job* job);

#ifdef __cplusplus
}
#endif

#endif
