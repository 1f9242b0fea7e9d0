/* Written from the declarations in the program's microcode. Do not edit. */
/* clang-format off */
#ifndef TWISTOR_MATCH_LAYOUT_H
#define TWISTOR_MATCH_LAYOUT_H

#include <stdint.h>

#define TWISTOR_MATCH_JOB_ADDRESS 0 /* in data memory */

struct twistor_match_job { /* addresses count from the start of the window */
  uint32_t queries;
  uint32_t query_count;
  uint32_t descriptors;
  uint32_t descriptor_count;
  uint32_t norms; /* working memory: four bytes for each descriptor */
  uint32_t results; /* one for each query */
  uint32_t ratio; /* hundredths */
  uint32_t query_stride; /* bytes from one to the next: even, and at least 128 */
  uint32_t descriptor_stride;
};

struct twistor_match_result {
  int32_t nearest; /* its number in the set, or -1 */
  uint32_t squared_distance;
};

#endif
