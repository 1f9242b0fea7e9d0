#ifndef FOLLOW_OBJECT_H
#define FOLLOW_OBJECT_H

#include "find_features.h"
#include "twistor_find.h"

/* As find_features() gives it, for a picture of this size. */
struct twistor_stored_object {
  const struct twistor_sift_feature* features;
  uint32_t count;
  uint32_t width;
  uint32_t height;
};

struct twistor_camera {
  struct twistor_bus bus; /* to the registers of twistor_video */
  uint32_t width;
  uint32_t height;
};

/* Hears of each frame, with a null `location` if the object is not in it. Returns whether to go on. */
typedef bool (*frame_handler)(void* context, uint32_t frame_number, const struct twistor_find_location* location);

/* Returns 0 once the handler has had enough, or -1 if anything fails. */
int follow_object(const struct twistor_platform* platform, const struct twistor_camera* camera,
                  const struct twistor_stored_object* object, frame_handler handler, void* context);

#endif
