/* What the programs' parts of the driver share. It is no part of the interface. */
#ifndef TWISTOR_DRIVER_TWISTOR_JOBS_H
#define TWISTOR_DRIVER_TWISTOR_JOBS_H

#include "twistor.h"

/* Returns where the next `bytes` of the window start. */
static inline uint32_t twistor_take(uint64_t* end, uint64_t bytes) {
  const uint32_t start = (uint32_t)*end;
  *end += (bytes + 7) / 8 * 8;
  return start;
}

/* `job` is a struct of 32-bit fields. */
static inline enum twistor_error twistor_write_job(const struct twistor_core* core, uint32_t address, const void* job,
                                                   uint32_t bytes) {
  const uint32_t* words = (const uint32_t*)job;
  enum twistor_error error = TWISTOR_OK;
  for (uint32_t index = 0; error == TWISTOR_OK && index < bytes / 4; ++index) {
    error = twistor_write_data(core, address + 4 * index, words[index]);
  }
  return error;
}

#endif
