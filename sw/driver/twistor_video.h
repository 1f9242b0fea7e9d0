/* The video input's part of the driver. Its registers are in docs/integrate/video.md, on a bus of their own. */
#ifndef TWISTOR_DRIVER_TWISTOR_VIDEO_H
#define TWISTOR_DRIVER_TWISTOR_VIDEO_H

#include "twistor.h"

#ifdef __cplusplus
extern "C" {
#endif

#define TWISTOR_VIDEO_ALIGNMENT 128u

struct twistor_video_format {
  uint32_t width;
  uint32_t height;
  uint32_t buffers[2]; /* bus addresses, each of width * height bytes */
};

struct twistor_video_frame {
  uint32_t buffer; /* 0 or 1 */
  uint32_t number; /* starts of frame before its own, so a gap shows what was lost */
};

struct twistor_video_errors {
  uint32_t short_frames;
  uint32_t long_frames;
  uint32_t dropped_frames;
  uint32_t failed_frames;
};

/* Capture begins with the next start of frame. */
enum twistor_error twistor_video_start(struct twistor_bus bus, const struct twistor_video_format* format);
/* Returns true once the buffers are no longer written. Call it until then. */
bool twistor_video_stop(struct twistor_bus bus);

/* Gives the oldest whole frame, if there is one. Its buffer stays as it is until it is released. */
bool twistor_video_poll(struct twistor_bus bus, struct twistor_video_frame* frame);
void twistor_video_release(struct twistor_bus bus);

struct twistor_video_errors twistor_video_read_errors(struct twistor_bus bus);

#ifdef __cplusplus
}
#endif

#endif
