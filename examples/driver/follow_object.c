/* From the video input to an object's place in each frame. The host touches no pixel and no feature of a frame. */
#include "follow_object.h"

#include <stddef.h>

#include "twistor_video.h"

static uint32_t aligned(uint32_t bytes) {
  return (bytes + TWISTOR_VIDEO_ALIGNMENT - 1) / TWISTOR_VIDEO_ALIGNMENT * TWISTOR_VIDEO_ALIGNMENT;
}

/* The program is longer than control memory, so it runs from a copy in the window. */
static bool load_program(const struct twistor_core* core, const struct twistor_platform* platform, uint32_t address) {
  uint8_t piece[TWISTOR_TEXT_ALIGNMENT];
  for (uint32_t done = 0; done < twistor_text_bytes(&twistor_find_program); done += sizeof piece) {
    twistor_copy_text(&twistor_find_program, done, piece, sizeof piece);
    platform->copy_in(platform->bus.context, platform->memory + address + done, piece, sizeof piece);
  }
  return twistor_load_at(core, &twistor_find_program, address) == TWISTOR_OK;
}

static bool run_frame(const struct twistor_core* core, const struct twistor_find* find,
                      struct twistor_find_result* result) {
  if (twistor_find_submit(core, find) || twistor_start(core, 0)) return false;
  while (!twistor_poll(core)) {
  }
  return twistor_read_fault(core).cause == TWISTOR_FAULT_NONE && !twistor_find_read(core, result) &&
         result->status == TWISTOR_SIFT_COMPLETE;
}

int follow_object(const struct twistor_platform* platform, const struct twistor_camera* camera,
                  const struct twistor_stored_object* object, frame_handler handler, void* context) {
  struct twistor_core core;
  if (twistor_probe(&core, platform->bus)) return -1;

  struct twistor_find find = twistor_find_default(camera->width, camera->height, false);
  find.sift.max_features = find.sift.results_capacity; /* a busy frame then keeps its strongest */
  if (twistor_find_set_object(&find, object->count, object->width, object->height)) return -1;
  const uint32_t work_bytes = aligned(twistor_find_place(&find));
  const uint32_t frame_bytes = aligned(camera->width * camera->height);
  const uint32_t text_bytes = aligned(twistor_text_bytes(&twistor_find_program));
  const uint64_t bytes = (uint64_t)work_bytes + text_bytes + 2 * frame_bytes;
  if (work_bytes == 0 || bytes > platform->memory_bytes) return -1;
  if (twistor_set_window(&core, platform->memory, (uint32_t)bytes)) return -1;
  if (!load_program(&core, platform, work_bytes)) return -1;
  platform->copy_in(platform->bus.context, platform->memory + find.job.object_address, object->features,
                    object->count * (uint32_t)sizeof *object->features);

  const uint32_t buffers = platform->memory + work_bytes + text_bytes;
  const struct twistor_video_format format = {camera->width, camera->height, {buffers, buffers + frame_bytes}};
  if (twistor_video_start(camera->bus, &format)) return -1;

  bool is_well = true;
  for (bool goes_on = true; goes_on;) {
    struct twistor_video_frame frame;
    struct twistor_find_result result;
    struct twistor_find_location location;
    if (!twistor_video_poll(camera->bus, &frame)) continue;
    find.sift.image_address = format.buffers[frame.buffer] - platform->memory;
    is_well = run_frame(&core, &find, &result);
    twistor_video_release(camera->bus);
    if (!is_well) break;
    if (result.found) twistor_find_locate(&find.job, &result, &location);
    goes_on = handler(context, frame.number, result.found ? &location : NULL);
    /* To seek each frame in the next, call twistor_find_keep_frame(&find, &result) here. */
  }
  while (!twistor_video_stop(camera->bus)) {
  }
  return is_well ? 0 : -1;
}
