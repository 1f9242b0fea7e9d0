#include "twistor_sift.h"

#include "twistor_jobs.h"

static uint32_t first_octave_side(uint32_t side, bool doubling) { return doubling ? 2 * side - 1 : side; }

struct twistor_sift_job twistor_sift_default_job(uint32_t width, uint32_t height, bool doubling) {
  const uint32_t pixels = first_octave_side(width, doubling) * first_octave_side(height, doubling);
  const struct twistor_sift_job job = {.image_stride = width,
                                       .image_width = width,
                                       .image_height = height,
                                       .doubling = doubling,
                                       .candidate_threshold = 696,
                                       .contrast_threshold = 870,
                                       .edge_threshold = 21665,
                                       .list_capacity = pixels / 24 + 256,
                                       .results_capacity = pixels / 64 + 256};
  return job;
}

static uint32_t map_rows(uint32_t width, uint32_t height) {
  uint32_t rows = 0;
  for (; width >= TWISTOR_SIFT_MIN_OCTAVE_SIDE && height >= TWISTOR_SIFT_MIN_OCTAVE_SIDE;
       width = (width + 1) / 2, height = (height + 1) / 2) {
    rows += TWISTOR_SIFT_MAPS * (height / 2 + TWISTOR_SIFT_MAP_SPARE_ROWS);
  }
  return rows;
}

uint32_t twistor_sift_place(struct twistor_sift_job* job) {
  if (job->image_width - 1 >= TWISTOR_SIFT_MAX_SIDE || job->image_height - 1 >= TWISTOR_SIFT_MAX_SIDE ||
      job->image_stride < job->image_width || (job->mask_stride != 0 && job->mask_stride < job->image_width)) {
    return 0;
  }
  const uint32_t width = first_octave_side(job->image_width, job->doubling != 0);
  const uint32_t height = first_octave_side(job->image_height, job->doubling != 0);
  const uint64_t list_bytes = (uint64_t)job->list_capacity * sizeof(struct twistor_sift_point);
  const uint64_t feature_bytes = (uint64_t)job->results_capacity * sizeof(struct twistor_sift_feature);
  job->map_pitch = (width + 7) / 8 * 8;

  uint64_t end = 0;
  job->image_address = twistor_take(&end, (uint64_t)job->image_stride * job->image_height);
  job->mask_address = twistor_take(&end, (uint64_t)job->mask_stride * job->image_height);
  job->results_address = twistor_take(&end, sizeof(struct twistor_sift_summary) + feature_bytes);
  job->first_list = twistor_take(&end, list_bytes);
  job->second_list = twistor_take(&end, list_bytes);
  job->maps_address =
      twistor_take(&end, (uint64_t)job->map_pitch * (map_rows(width, height) + 2 * TWISTOR_SIFT_APRON_ROWS)) +
      TWISTOR_SIFT_APRON_ROWS * job->map_pitch;
  return end > UINT32_MAX ? 0 : (uint32_t)end;
}

enum twistor_error twistor_sift_submit(const struct twistor_core* core, const struct twistor_sift_job* job) {
  return twistor_write_job(core, TWISTOR_SIFT_JOB_ADDRESS, job, sizeof *job);
}
