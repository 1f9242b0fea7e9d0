/* One start for a median, `find` and an edge filter. examples/python/locate.py writes locate.h and locate.c. */
#include "find_features.h" /* the platform */
#include "locate.h"

static void copy_to_window(void* context, uint32_t place, const void* bytes, uint32_t count) {
  const struct twistor_platform* platform = context;
  platform->copy_in(platform->bus.context, platform->memory + place, bytes, count);
}

/* The frame has the size that the pipeline was traced for, and `edges` has room for as many pixels. Returns false if
 * anything fails. */
bool locate_frame(struct twistor_platform* platform, const uint8_t* frame, uint32_t pixels, uint8_t* edges,
                  struct locate_results* results) {
  struct locate_arguments job = {0};
  locate_arguments_defaults(&job);
  const uint32_t bytes = locate_arguments_place(&job);

  /* The program is longer than control memory, so its text follows the buffers in the window. */
  const uint32_t text = (bytes + TWISTOR_TEXT_ALIGNMENT - 1) / TWISTOR_TEXT_ALIGNMENT * TWISTOR_TEXT_ALIGNMENT;
  const uint32_t text_bytes = twistor_text_bytes(&locate);
  if (bytes == 0 || text + text_bytes > platform->memory_bytes) return false;
  for (uint32_t done = 0; done < text_bytes; done += TWISTOR_TEXT_ALIGNMENT) {
    uint8_t piece[TWISTOR_TEXT_ALIGNMENT];
    const uint32_t count = text_bytes - done < sizeof piece ? text_bytes - done : (uint32_t)sizeof piece;
    twistor_copy_text(&locate, done, piece, count);
    copy_to_window(platform, text + done, piece, count);
  }
  locate_copy_constants(&job, platform, copy_to_window);

  struct twistor_core core;
  if (twistor_probe(&core, platform->bus) || twistor_set_window(&core, platform->memory, text + text_bytes) ||
      twistor_load_at(&core, &locate, text) || locate_arguments_submit(&core, &job)) {
    return false;
  }

  /* For each further frame, repeat from here. */
  copy_to_window(platform, job.frame, frame, pixels);
  if (twistor_start(&core, 0)) return false;
  while (!twistor_poll(&core)) {
  }
  if (twistor_read_fault(&core).cause != TWISTOR_FAULT_NONE || locate_results_read(&core, results)) return false;
  platform->copy_out(platform->bus.context, platform->memory + job.sobel_result, edges, pixels);
  return results->find_status == 0; /* or else the frame had more features than there was room for */
}
