#include "twistor_find.h"

#include <stddef.h>

/* A frame's units are no finer than this, so that a tolerance of 8 pixels is in range. */
enum { UNITS = 32768, MAX_FRAME_SHIFT = 6, MAX_OBJECT_SHIFT = 9 };

static uint32_t larger(uint32_t one, uint32_t other) { return one > other ? one : other; }

static uint32_t shift_for(uint32_t width, uint32_t height, uint32_t most) {
  uint32_t shift = most;
  while (shift > 0 && larger(width, height) > (uint32_t)UNITS >> shift) --shift;
  return shift;
}

struct twistor_find twistor_find_default(uint32_t width, uint32_t height, bool doubling) {
  const uint32_t shift = shift_for(width, height, MAX_FRAME_SHIFT);
  const struct twistor_find find = {
      twistor_sift_default_job(width, height, doubling),
      {.frame_shift = shift, .ratio = 80, .tolerance = 3U << shift, .max_trials = 8 * TWISTOR_FIND_ROUND_TRIALS}};
  return find;
}

enum twistor_error twistor_find_set_object(struct twistor_find* find, uint32_t count, uint32_t width, uint32_t height) {
  if (count > TWISTOR_FIND_MAX_OBJECT_FEATURES || width - 1 >= TWISTOR_SIFT_MAX_SIDE ||
      height - 1 >= TWISTOR_SIFT_MAX_SIDE) {
    return TWISTOR_OUT_OF_RANGE;
  }
  struct twistor_find_job* job = &find->job;
  job->object_count = count;
  job->object_shift = shift_for(width, height, MAX_OBJECT_SHIFT);
  for (size_t corner = 0; corner < 4; ++corner) {
    job->object_outline[2 * corner] = corner == 1 || corner == 2 ? (width - 1) << job->object_shift : 0;
    job->object_outline[2 * corner + 1] = corner >= 2 ? (height - 1) << job->object_shift : 0;
  }
  return TWISTOR_OK;
}

uint32_t twistor_find_place(struct twistor_find* find) {
  struct twistor_find_job* job = &find->job;
  uint64_t end = twistor_sift_place(&find->sift);
  if (end == 0 || job->ratio > 100 || job->tolerance > TWISTOR_FIND_MAX_TOLERANCE ||
      job->max_trials > TWISTOR_FIND_MAX_TRIALS) {
    return 0;
  }
  /* The object's place can change roles with that of SIFT's results. */
  const uint64_t capacity = larger(job->object_count, find->sift.results_capacity);
  const uint32_t summary_bytes = sizeof(struct twistor_sift_summary);
  job->object_address =
      twistor_take(&end, summary_bytes + capacity * sizeof(struct twistor_sift_feature)) + summary_bytes;
  job->pairs_address = twistor_take(&end, (capacity + TWISTOR_FIND_MAX_BATCH) * sizeof(struct twistor_find_pair));
  job->probes_address = twistor_take(&end, (uint64_t)find->sift.results_capacity * sizeof(struct twistor_find_probe));
  return end > UINT32_MAX ? 0 : (uint32_t)end;
}

enum twistor_error twistor_find_submit(const struct twistor_core* core, const struct twistor_find* find) {
  const enum twistor_error error =
      twistor_write_bytes(core, TWISTOR_FIND_SIFT_JOB_ADDRESS, &find->sift, sizeof find->sift);
  return error != TWISTOR_OK ? error
                             : twistor_write_bytes(core, TWISTOR_FIND_JOB_ADDRESS, &find->job, sizeof find->job);
}

enum twistor_error twistor_find_read(const struct twistor_core* core, struct twistor_find_result* result) {
  uint32_t* words = (uint32_t*)result;
  enum twistor_error error = TWISTOR_OK;
  for (uint32_t index = 0; error == TWISTOR_OK && index < sizeof *result / 4; ++index) {
    if (index > offsetof(struct twistor_find_result, found) / 4 && result->found == 0) {
      words[index] = 0;
    } else {
      error = twistor_read_data(core, TWISTOR_FIND_RESULT_ADDRESS + 4 * index, &words[index]);
    }
  }
  return error;
}

enum twistor_error twistor_find_keep_frame(struct twistor_find* find, const struct twistor_find_result* result) {
  const enum twistor_error error =
      twistor_find_set_object(find, result->features, find->sift.image_width, find->sift.image_height);
  if (error == TWISTOR_OK) {
    const uint32_t summary_bytes = sizeof(struct twistor_sift_summary);
    const uint32_t features = find->sift.results_address + summary_bytes;
    find->sift.results_address = find->job.object_address - summary_bytes;
    find->job.object_address = features;
  }
  return error;
}

void twistor_find_locate(const struct twistor_find_job* job, const struct twistor_find_result* result,
                         struct twistor_find_location* location) {
  const int32_t* model = result->model;
  const double object_units = 1U << job->object_shift;
  const double frame_units = 1U << job->frame_shift;
  double rows[3][3] = {{model[1], model[2], (double)model[0] * TWISTOR_FIND_SHIFT_UNIT},
                       {model[4], model[5], (double)model[3] * TWISTOR_FIND_SHIFT_UNIT},
                       {model[6] / 65536.0, model[7] / 65536.0, model[8]}};
  for (int row = 0; row < 3; ++row) {
    rows[row][2] -= rows[row][0] * (result->origin[0] >> 16) + rows[row][1] * (result->origin[1] >> 16);
    rows[row][0] *= object_units;
    rows[row][1] *= object_units;
  }
  for (int column = 0; column < 3; ++column) {
    for (int row = 0; row < 2; ++row) {
      const double moved = rows[row][column] + (result->origin[2 + row] >> 16) * rows[2][column];
      location->homography[row][column] = moved / frame_units / rows[2][2];
    }
    location->homography[2][column] = rows[2][column] / rows[2][2];
  }
  for (int index = 0; index < 8; ++index) {
    location->corners[index / 2][index % 2] = result->corners[index] / (256 * frame_units);
  }
}
