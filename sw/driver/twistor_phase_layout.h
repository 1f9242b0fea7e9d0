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

struct twistor_phase_findings {
  uint32_t status;
  uint32_t iterations;
  uint32_t least_range;
  uint32_t stray; /* the frame that does not fit, from 1 */
  uint32_t phase_noise; /* twice the variance of the phase at the RMS modulation, in single precision */
  uint32_t shifts[32]; /* as starting_shifts */
};

#endif
