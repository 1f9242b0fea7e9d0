#include "twistor_sift.h"

struct twistor_sift_job twistor_sift_default_job(uint32_t width, uint32_t height, bool doubling) {
  struct twistor_sift_job job = {.image_stride = width, .image_width = width, .image_height = height};
  twistor_sift_job_defaults(&job);
  job.doubling = doubling;
  twistor_sift_place(&job);
  return job;
}

uint32_t twistor_sift_place(struct twistor_sift_job* job) { return twistor_sift_job_place(job); }

enum twistor_error twistor_sift_submit(const struct twistor_core* core, const struct twistor_sift_job* job) {
  return twistor_sift_job_submit(core, job);
}
