/* SIFT on one image, with nothing but the installed driver. */
#include "find_features.h"

int find_features(const struct twistor_platform* platform, const uint8_t* pixels, uint32_t width, uint32_t height,
                  struct twistor_sift_feature* features, uint32_t capacity) {
  struct twistor_core core;
  if (twistor_probe(&core, platform->bus) || twistor_load(&core, &twistor_sift_program)) return -1;

  struct twistor_sift_job job = twistor_sift_default_job(width, height, true);
  job.results_capacity = capacity;
  const uint32_t bytes = twistor_sift_place(&job);
  if (bytes == 0 || bytes > platform->memory_bytes || twistor_set_window(&core, platform->memory, bytes)) return -1;

  /* For each further frame, repeat from here. */
  platform->copy_in(platform->bus.context, platform->memory + job.image_address, pixels, width * height);
  if (twistor_sift_submit(&core, &job) || twistor_start(&core, 0)) return -1;
  while (!twistor_poll(&core)) {
  }
  if (twistor_read_fault(&core).cause != TWISTOR_FAULT_NONE) return -1;

  struct twistor_sift_summary summary;
  const uint32_t results = platform->memory + job.results_address;
  platform->copy_out(platform->bus.context, results, &summary, sizeof summary);
  if (summary.version != TWISTOR_SIFT_RECORD_VERSION || summary.status != TWISTOR_SIFT_COMPLETE) return -1;
  platform->copy_out(platform->bus.context, results + sizeof summary, features, summary.count * sizeof *features);
  return (int)summary.count;
}
