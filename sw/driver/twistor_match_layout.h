/* Written from the declarations in the program's microcode. Do not edit. */
/* clang-format off */
#ifndef TWISTOR_MATCH_LAYOUT_H
#define TWISTOR_MATCH_LAYOUT_H

#include "twistor_jobs.h"

#define TWISTOR_MATCH_JOB_ADDRESS 0 /* in data memory */

struct twistor_match_job { /* addresses count from the start of the window */
  uint32_t queries;
  uint32_t query_count;
  uint32_t descriptors;
  uint32_t descriptor_count;
  uint32_t norms;
  uint32_t results;
  uint32_t ratio; /* hundredths */
  uint32_t query_stride; /* bytes from one to the next */
  uint32_t descriptor_stride;
  uint32_t records;
};

struct twistor_match_result {
  int32_t nearest; /* its number in the set, or -1 */
  uint32_t squared_distance;
};

/* NOLINTBEGIN: this is C */
/* Gives the fields whose defaults are numbers those. The others must be 0 beforehand. */
static inline void twistor_match_job_defaults(struct twistor_match_job* job) {
  job->ratio = 60;
  job->query_stride = 128;
  job->descriptor_stride = 128;
}

/* Works out the fields that follow from others, and gives each buffer its address. Returns the bytes of window that
 * they need, or 0 if something is out of range. The caller may then point the job at inputs elsewhere. */
static inline uint32_t twistor_match_job_place(struct twistor_match_job* job) {
  uint64_t end = 0;
  if (!twistor_within((int64_t)job->query_stride, 128, 65534)) return 0;
  job->queries = twistor_take(&end, (uint64_t)(1 * (int64_t)job->query_count * (int64_t)job->query_stride));
  if (!twistor_within((int64_t)job->descriptor_stride, 128, 65534)) return 0;
  job->descriptors = twistor_take(&end, (uint64_t)(1 * (int64_t)job->descriptor_count * (int64_t)job->descriptor_stride));
  job->norms = twistor_take(&end, (uint64_t)(1 * (int64_t)job->descriptor_count * 8));
  job->results = twistor_take(&end, (uint64_t)(8 * (int64_t)job->query_count));
  if (!twistor_within((int64_t)job->ratio, 0, 100)) return 0;
  job->records = twistor_take(&end, (uint64_t)(1 * (int64_t)job->query_count * 54));
  if (((twistor_remainder((int64_t)job->query_stride, 2) == 0) != 0 && (twistor_remainder((int64_t)job->descriptor_stride, 2) == 0) != 0) == 0) return 0; /* a stride is odd */
  return end > UINT32_MAX ? 0 : (uint32_t)twistor_max((int64_t)end, 1);
}

/* Needs an idle core with the program loaded. twistor_start() then runs the job, as often as it is called. */
static inline enum twistor_error twistor_match_job_submit(const struct twistor_core* core, const struct twistor_match_job* job) {
  return twistor_write_bytes(core, 0, (const char*)job + offsetof(struct twistor_match_job, queries), 40);
}
/* NOLINTEND */

#endif
