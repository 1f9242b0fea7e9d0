/* The exact matcher alone, for a freestanding little-endian host. docs/use/sift.md describes it. */
#ifndef TWISTOR_DRIVER_TWISTOR_MATCH_H
#define TWISTOR_DRIVER_TWISTOR_MATCH_H

#include "twistor.h"
#include "twistor_match_layout.h" /* the job and a result */

#ifdef __cplusplus
extern "C" {
#endif

/* The microcode, in the twistor_match_program.c that `make install` writes. */
extern const struct twistor_program twistor_match_program;

/* A job with Lowe's ratio, for descriptors of 128 bytes without gaps. Change it, then place it. */
struct twistor_match_job twistor_match_default_job(uint32_t query_count, uint32_t descriptor_count);

/* Gives both sets, the results and the working memory their addresses, and returns the bytes of window that they need,
 * or 0 if something is out of range. The caller may then point the job at sets elsewhere. To match SIFT's records
 * where they lie, point at the first one's `descriptor`, with a stride of sizeof(struct twistor_sift_feature). */
uint32_t twistor_match_place(struct twistor_match_job* job);

/* Needs an idle core with the microcode loaded. twistor_start() then runs the job. */
enum twistor_error twistor_match_submit(const struct twistor_core* core, const struct twistor_match_job* job);

#ifdef __cplusplus
}
#endif

#endif
