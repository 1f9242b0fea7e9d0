#include "twistor_match.h"

#include "twistor_jobs.h"

enum { DESCRIPTOR_BYTES = 128 };

struct twistor_match_job twistor_match_default_job(uint32_t query_count, uint32_t descriptor_count) {
  const struct twistor_match_job job = {.query_count = query_count,
                                        .descriptor_count = descriptor_count,
                                        .ratio = 60,
                                        .query_stride = DESCRIPTOR_BYTES,
                                        .descriptor_stride = DESCRIPTOR_BYTES};
  return job;
}

static bool is_stride(uint32_t bytes) { return bytes >= DESCRIPTOR_BYTES && bytes <= UINT16_MAX && bytes % 2 == 0; }

uint32_t twistor_match_place(struct twistor_match_job* job) {
  if (job->ratio > 100 || !is_stride(job->query_stride) || !is_stride(job->descriptor_stride)) return 0;
  uint64_t end = 0;
  job->queries = twistor_take(&end, (uint64_t)job->query_count * job->query_stride);
  job->descriptors = twistor_take(&end, (uint64_t)job->descriptor_count * job->descriptor_stride);
  job->norms = twistor_take(&end, (uint64_t)job->descriptor_count * sizeof(uint32_t));
  /* One more, so that even empty sets have a window. */
  job->results = twistor_take(&end, ((uint64_t)job->query_count + 1) * sizeof(struct twistor_match_result));
  return end > UINT32_MAX ? 0 : (uint32_t)end;
}

enum twistor_error twistor_match_submit(const struct twistor_core* core, const struct twistor_match_job* job) {
  return twistor_write_job(core, TWISTOR_MATCH_JOB_ADDRESS, job, sizeof *job);
}
