#ifndef FIND_FEATURES_H
#define FIND_FEATURES_H

#include "twistor_sift.h"

/* What your system provides. The two copies are where a processor with a cache flushes or invalidates it. */
struct twistor_platform {
  struct twistor_bus bus;
  uint32_t memory; /* the bus address of memory for the core; a multiple of 4096 */
  uint32_t memory_bytes;
  void (*copy_in)(void* context, uint32_t bus_address, const void* from, uint32_t bytes);
  void (*copy_out)(void* context, uint32_t bus_address, void* to, uint32_t bytes);
};

/* Returns the number of features, or -1 if anything fails or they do not fit. */
int find_features(const struct twistor_platform* platform, const uint8_t* pixels, uint32_t width, uint32_t height,
                  struct twistor_sift_feature* features, uint32_t capacity);

#endif
