/* Written from the declarations in the program's microcode. Do not edit. */
/* clang-format off */
#ifndef TWISTOR_PHASE_LAYOUT_H
#define TWISTOR_PHASE_LAYOUT_H

#include "twistor_jobs.h"

#define TWISTOR_PHASE_MAX_FRAMES 16
#define TWISTOR_PHASE_RUN_PIXELS 12 /* pixels that a PE takes at a time */
#define TWISTOR_PHASE_GOOD 0
#define TWISTOR_PHASE_UNCONVERGED 1
#define TWISTOR_PHASE_NO_FRINGES 2
#define TWISTOR_PHASE_TOO_FEW_SHIFTS 3
#define TWISTOR_PHASE_STRAY_FRAME 4
#define TWISTOR_PHASE_UNCERTAIN 5
#define TWISTOR_PHASE_OTHER_SHIFTS 6
#define TWISTOR_PHASE_FLICKER 7
#define TWISTOR_PHASE_PARAMETERS_ADDRESS 0 /* in data memory */
#define TWISTOR_PHASE_FINDINGS_ADDRESS 168 /* in data memory */

struct twistor_phase_parameters {
  uint32_t frames; /* levels, whose rows are padded with zeros to whole runs */
  uint32_t frame_count;
  uint32_t frame_bytes; /* padded with zeros to a run for every PE */
  uint32_t width;
  uint32_t height;
  uint32_t given_range; /* that a pixel with fringes spans over the frames; 0 has it chosen */
  uint32_t faintest_range; /* if the choice would be less, there are no fringes */
  uint32_t are_given; /* 1 if the starting shifts are known, and 0 if they are a guess */
  uint32_t squared_tolerance; /* single precision */
  uint32_t iteration_limit;
  uint32_t starting_shifts[32]; /* the cosine and the sine of each, in single precision */
};

struct twistor_phase_findings {
  uint32_t status;
  uint32_t iterations;
  uint32_t least_range;
  uint32_t stray; /* the frame that does not fit, from 1 */
  uint32_t phase_noise; /* twice the variance of the phase at the RMS modulation, in single precision */
  uint32_t shifts[32]; /* as starting_shifts */
};

/* NOLINTBEGIN: this is C */
/* Gives the fields whose defaults are numbers those. The others must be 0 beforehand. */
static inline void twistor_phase_parameters_defaults(struct twistor_phase_parameters* job) {
  (void)job;
}

/* Works out the fields that follow from others, and gives each buffer its address. Returns the bytes of window that
 * they need, or 0 if something is out of range. The caller may then point the job at inputs elsewhere. */
static inline uint32_t twistor_phase_parameters_place(struct twistor_phase_parameters* job) {
  uint64_t end = 0;
  if (!twistor_within((int64_t)job->frame_count, 3, 16)) return 0;
  job->frames = twistor_take(&end, (uint64_t)(2 * (int64_t)job->frame_count * twistor_quotient((int64_t)job->frame_bytes, 2)));
  return end > UINT32_MAX ? 0 : (uint32_t)twistor_max((int64_t)end, 1);
}

/* Needs an idle core with the program loaded. twistor_start() then runs the job, as often as it is called. */
static inline enum twistor_error twistor_phase_parameters_submit(const struct twistor_core* core, const struct twistor_phase_parameters* job) {
  enum twistor_error error = TWISTOR_OK;
  if (!error) error = twistor_write_bytes(core, 0, &job->frames, sizeof job->frames);
  if (!error) error = twistor_write_bytes(core, 4, &job->frame_count, sizeof job->frame_count);
  if (!error) error = twistor_write_bytes(core, 8, &job->frame_bytes, sizeof job->frame_bytes);
  if (!error) error = twistor_write_bytes(core, 12, &job->width, sizeof job->width);
  if (!error) error = twistor_write_bytes(core, 16, &job->height, sizeof job->height);
  if (!error) error = twistor_write_bytes(core, 20, &job->given_range, sizeof job->given_range);
  if (!error) error = twistor_write_bytes(core, 24, &job->faintest_range, sizeof job->faintest_range);
  if (!error) error = twistor_write_bytes(core, 28, &job->are_given, sizeof job->are_given);
  if (!error) error = twistor_write_bytes(core, 32, &job->squared_tolerance, sizeof job->squared_tolerance);
  if (!error) error = twistor_write_bytes(core, 36, &job->iteration_limit, sizeof job->iteration_limit);
  if (!error) error = twistor_write_bytes(core, 40, &job->starting_shifts, sizeof job->starting_shifts);
  return error;
}

static inline enum twistor_error twistor_phase_findings_read(const struct twistor_core* core, struct twistor_phase_findings* results) {
  enum twistor_error error = TWISTOR_OK;
  if (!error) error = twistor_read_bytes(core, 168, &results->status, sizeof results->status);
  if (!error) error = twistor_read_bytes(core, 172, &results->iterations, sizeof results->iterations);
  if (!error) error = twistor_read_bytes(core, 176, &results->least_range, sizeof results->least_range);
  if (!error) error = twistor_read_bytes(core, 180, &results->stray, sizeof results->stray);
  if (!error) error = twistor_read_bytes(core, 184, &results->phase_noise, sizeof results->phase_noise);
  if (!error) error = twistor_read_bytes(core, 188, &results->shifts, sizeof results->shifts);
  return error;
}
/* NOLINTEND */

#endif
