#include "twistor_video.h"

enum { VIDEO_READY = 1, VIDEO_SECOND_BUFFER = 2, VIDEO_ACTIVE = 4, VIDEO_MAX_SIDE = 65535 };

static uint32_t video_status(struct twistor_bus bus) { return bus.read(bus.context, TWISTOR_VIDEO_REG_STATUS); }

enum twistor_error twistor_video_start(struct twistor_bus bus, const struct twistor_video_format* format) {
  if (bus.read(bus.context, TWISTOR_VIDEO_REG_ID) != TWISTOR_VIDEO_ID) return TWISTOR_NOT_FOUND;
  if (format->width - 1 >= VIDEO_MAX_SIDE || format->height - 1 >= VIDEO_MAX_SIDE) return TWISTOR_OUT_OF_RANGE;
  if ((format->buffers[0] | format->buffers[1]) % TWISTOR_VIDEO_ALIGNMENT != 0) return TWISTOR_MISALIGNED;
  const uint32_t bytes = format->width * format->height;
  if (format->buffers[1] - format->buffers[0] < bytes || format->buffers[0] - format->buffers[1] < bytes) {
    return TWISTOR_OUT_OF_RANGE;
  }
  if ((video_status(bus) & VIDEO_ACTIVE) != 0) return TWISTOR_BUSY;
  bus.write(bus.context, TWISTOR_VIDEO_REG_WIDTH, format->width);
  bus.write(bus.context, TWISTOR_VIDEO_REG_HEIGHT, format->height);
  bus.write(bus.context, TWISTOR_VIDEO_REG_FIRST_BUFFER, format->buffers[0]);
  bus.write(bus.context, TWISTOR_VIDEO_REG_SECOND_BUFFER, format->buffers[1]);
  bus.write(bus.context, TWISTOR_VIDEO_REG_ENABLE, 1);
  return TWISTOR_OK;
}

bool twistor_video_stop(struct twistor_bus bus) {
  bus.write(bus.context, TWISTOR_VIDEO_REG_ENABLE, 0);
  return (video_status(bus) & VIDEO_ACTIVE) == 0;
}

bool twistor_video_poll(struct twistor_bus bus, struct twistor_video_frame* frame) {
  const uint32_t status = video_status(bus);
  if ((status & VIDEO_READY) == 0) return false;
  frame->buffer = (status & VIDEO_SECOND_BUFFER) != 0;
  frame->number = bus.read(bus.context, TWISTOR_VIDEO_REG_FRAME_NUMBER);
  return true;
}

void twistor_video_release(struct twistor_bus bus) { bus.write(bus.context, TWISTOR_VIDEO_REG_RELEASE, 1); }

struct twistor_video_errors twistor_video_read_errors(struct twistor_bus bus) {
  struct twistor_video_errors errors;
  errors.short_frames = bus.read(bus.context, TWISTOR_VIDEO_REG_SHORT_FRAMES);
  errors.long_frames = bus.read(bus.context, TWISTOR_VIDEO_REG_LONG_FRAMES);
  errors.dropped_frames = bus.read(bus.context, TWISTOR_VIDEO_REG_DROPPED_FRAMES);
  errors.failed_frames = bus.read(bus.context, TWISTOR_VIDEO_REG_FAILED_FRAMES);
  return errors;
}
