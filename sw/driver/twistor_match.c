#include "twistor_match.h"

struct twistor_match_job twistor_match_default_job(uint32_t query_count, uint32_t descriptor_count) {
  struct twistor_match_job job = {.query_count = query_count, .descriptor_count = descriptor_count};
  twistor_match_job_defaults(&job);
  return job;
}

uint32_t twistor_match_place(struct twistor_match_job* job) { return twistor_match_job_place(job); }

enum twistor_error twistor_match_submit(const struct twistor_core* core, const struct twistor_match_job* job) {
  return twistor_match_job_submit(core, job);
}
