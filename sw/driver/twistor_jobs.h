/* What the headers that `twistor asm --header` writes have in common. It is no part of the interface. */
#ifndef TWISTOR_DRIVER_TWISTOR_JOBS_H
#define TWISTOR_DRIVER_TWISTOR_JOBS_H

#include <stddef.h>

#include "twistor.h"

struct twistor_option {
  const char* name;
  double least;
  double most;
  const char* help;
};

/* NOLINTBEGIN(*-cstyle-cast,*-casting): this is C */
static inline int64_t twistor_min(int64_t one, int64_t other) { return one < other ? one : other; }
static inline int64_t twistor_max(int64_t one, int64_t other) { return one > other ? one : other; }
static inline bool twistor_within(int64_t value, int64_t least, int64_t most) {
  return value >= least && value <= most;
}

/* Both round down, by a positive divisor. */
static inline int64_t twistor_remainder(int64_t value, int64_t divisor) {
  return divisor > 0 ? (value % divisor + divisor) % divisor : 0;
}
static inline int64_t twistor_quotient(int64_t value, int64_t divisor) {
  return divisor > 0 ? (value - twistor_remainder(value, divisor)) / divisor : 0;
}

/* Returns where the next `bytes` of the window start. */
static inline uint32_t twistor_take(uint64_t* end, uint64_t bytes) {
  const uint32_t start = (uint32_t)*end;
  *end += bytes > UINT32_MAX ? (uint64_t)UINT32_MAX + 1 : (bytes + 7) / 8 * 8;
  return start;
}

/* Data memory is written in whole words, so a part of one keeps the rest. */
static inline enum twistor_error twistor_write_bytes(const struct twistor_core* core, uint32_t address,
                                                     const void* bytes, uint32_t count) {
  enum twistor_error error = TWISTOR_OK;
  for (uint32_t start = address / 4 * 4; error == TWISTOR_OK && start < address + count; start += 4) {
    uint32_t word = 0;
    if (start < address || start + 4 > address + count) error = twistor_read_data(core, start, &word);
    for (uint32_t at = start < address ? address : start; at < start + 4 && at < address + count; ++at) {
      ((uint8_t*)&word)[at - start] = ((const uint8_t*)bytes)[at - address];
    }
    if (error == TWISTOR_OK) error = twistor_write_data(core, start, word);
  }
  return error;
}

static inline enum twistor_error twistor_read_bytes(const struct twistor_core* core, uint32_t address, void* bytes,
                                                    uint32_t count) {
  enum twistor_error error = TWISTOR_OK;
  uint32_t word = 0;
  for (uint32_t at = address; error == TWISTOR_OK && at < address + count; ++at) {
    if (at == address || at % 4 == 0) error = twistor_read_data(core, at / 4 * 4, &word);
    ((uint8_t*)bytes)[at - address] = (uint8_t)(word >> (at % 4 * 8));
  }
  return error;
}
/* NOLINTEND(*-cstyle-cast,*-casting) */

#endif
