#include "twistor_find.h"

#include <stddef.h>

/* A frame's units are no finer than 64 to a pixel, so that a tolerance of 8 pixels is in range. */
static uint32_t shift_for(uint32_t width, uint32_t height) {
  uint32_t shift = 6;
  while (shift > 0 && twistor_max(width, height) > 32768U >> shift) --shift;
  return shift;
}

struct twistor_find twistor_find_default(uint32_t width, uint32_t height, bool doubling) {
  const uint32_t shift = shift_for(width, height);
  const struct twistor_find find = {twistor_sift_default_job(width, height, doubling),
                                    {.copies = 1,
                                     .motion = TWISTOR_FIND_MOTION_HOMOGRAPHY,
                                     .frame_shift = shift,
                                     .ratio = 80,
                                     .tolerance = 3U << shift,
                                     .max_error = 8U << shift,
                                     .max_trials = 2048}};
  return find;
}

static bool is_object(uint32_t count, uint32_t width, uint32_t height) {
  return count <= TWISTOR_FIND_MAX_OBJECT_FEATURES && width - 1 < TWISTOR_SIFT_MAX_SIDE &&
         height - 1 < TWISTOR_SIFT_MAX_SIDE;
}

enum twistor_error twistor_find_set_object(struct twistor_find* find, uint32_t count, uint32_t width, uint32_t height) {
  if (!is_object(count, width, height)) return TWISTOR_OUT_OF_RANGE;
  struct twistor_find_job* job = &find->job;
  job->all_features = job->object_count = count;
  job->object_width = width;
  job->object_height = height;
  job->further_objects = 0;
  return TWISTOR_OK;
}

enum twistor_error twistor_find_add_object(struct twistor_find* find, const struct twistor_find_object* object) {
  struct twistor_find_job* job = &find->job;
  if (!is_object(object->count, object->width, object->height) || object->count > UINT32_MAX - job->all_features) {
    return TWISTOR_OUT_OF_RANGE;
  }
  job->all_features += object->count;
  ++job->further_objects;
  return TWISTOR_OK;
}

static bool is_in_range(const struct twistor_find_job* job) {
  return job->ratio <= 100 && job->tolerance - 1 < TWISTOR_FIND_MAX_TOLERANCE &&
         job->max_trials <= TWISTOR_FIND_MAX_TRIALS && job->copies - 1 < TWISTOR_FIND_MAX_COPIES &&
         (job->motion == TWISTOR_FIND_MOTION_SIMILARITY || job->motion == TWISTOR_FIND_MOTION_AFFINE ||
          job->motion == TWISTOR_FIND_MOTION_HOMOGRAPHY);
}

uint32_t twistor_find_place(struct twistor_find* find) {
  struct twistor_find_job* job = &find->job;
  uint64_t end = twistor_sift_place(&find->sift);
  if (end == 0 || !is_in_range(job)) return 0;
  /* The objects' place can change roles with that of SIFT's results. */
  const uint64_t capacity = (uint64_t)twistor_max(job->all_features, find->sift.results_capacity);
  const uint64_t further = job->further_objects;
  const uint32_t summary_bytes = sizeof(struct twistor_sift_summary);
  job->object_address =
      twistor_take(&end, summary_bytes + capacity * sizeof(struct twistor_sift_feature)) + summary_bytes;
  job->objects_address = twistor_take(&end, further * sizeof(struct twistor_find_object));
  job->pairs_address =
      twistor_take(&end, (capacity * job->copies + TWISTOR_FIND_MAX_BATCH) * sizeof(struct twistor_find_pair));
  job->results_address = twistor_take(&end, (further + 1) * job->copies * sizeof(struct twistor_find_result));
  job->probes_address = twistor_take(&end, (uint64_t)find->sift.results_capacity * TWISTOR_FIND_PROBE_BYTES);
  job->sketches_address =
      twistor_take(&end, ((uint64_t)find->sift.results_capacity + TWISTOR_FIND_MAX_BATCH) * TWISTOR_FIND_SKETCH_BYTES);
  return end > UINT32_MAX ? 0 : (uint32_t)end;
}

enum twistor_error twistor_find_submit(const struct twistor_core* core, const struct twistor_find* find) {
  const enum twistor_error error =
      twistor_write_bytes(core, TWISTOR_FIND_SIFT_JOB_ADDRESS, &find->sift, sizeof find->sift);
  return error != TWISTOR_OK ? error
                             : twistor_write_bytes(core, TWISTOR_FIND_JOB_ADDRESS, &find->job, sizeof find->job);
}

enum twistor_error twistor_find_read(const struct twistor_core* core, struct twistor_find_result* result) {
  return twistor_read_bytes(core, TWISTOR_FIND_RESULT_ADDRESS, result, sizeof *result);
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

const char* twistor_find_reason_name(uint32_t reason) {
  switch (reason) {
    case TWISTOR_FIND_FEW_FEATURES:
      return "few_features";
    case TWISTOR_FIND_FEW_INLIERS:
      return "few_inliers";
    case TWISTOR_FIND_CONTRADICTED:
      return "contradicted";
    case TWISTOR_FIND_COLLINEAR:
      return "collinear";
    case TWISTOR_FIND_UNCERTAIN:
      return "uncertain";
    default:
      return "";
  }
}

void twistor_find_locate(const struct twistor_find_job* job, const struct twistor_find_result* result,
                         struct twistor_find_location* location) {
  const double object_units = 1U << result->model_shift;
  const double frame_units = 1U << job->frame_shift;
  double rows[3][3];
  for (size_t row = 0; row < 3; ++row) {
    const int32_t* terms = &result->model[3 * row];
    rows[row][0] = terms[0] * object_units;
    rows[row][1] = terms[1] * object_units;
    rows[row][2] = (double)terms[2] * TWISTOR_FIND_ONE - (double)terms[0] * result->origin[0] -
                   (double)terms[1] * result->origin[1];
  }
  for (int column = 0; column < 3; ++column) {
    for (int row = 0; row < 2; ++row) {
      const double moved = rows[row][column] * TWISTOR_FIND_ONE + result->origin[2 + row] * rows[2][column];
      location->homography[row][column] = moved / frame_units / rows[2][2];
    }
    location->homography[2][column] = rows[2][column] / rows[2][2];
  }
  for (int index = 0; index < 8; ++index) {
    location->corners[index / 2][index % 2] = result->corners[index] / (256 * frame_units);
  }
  location->error = result->error / (256 * frame_units);
  location->visible = result->visible / 65536.0;
}

void twistor_find_pair_places(const struct twistor_find_job* job, const struct twistor_find_result* result,
                              const struct twistor_find_pair* pair, double places[4]) {
  const double object_units = 1U << result->model_shift;
  const double frame_units = 1U << job->frame_shift;
  places[0] = pair->object_x / object_units;
  places[1] = pair->object_y / object_units;
  places[2] = pair->frame_x / frame_units;
  places[3] = pair->frame_y / frame_units;
}
