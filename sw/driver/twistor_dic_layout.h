/* Written from the declarations in the program's microcode. Do not edit. */
/* clang-format off */
#ifndef TWISTOR_DIC_LAYOUT_H
#define TWISTOR_DIC_LAYOUT_H

#include "twistor_jobs.h"

#define TWISTOR_DIC_MAX_SUBSET 63
#define TWISTOR_DIC_MAX_SEARCH_COLUMNS 63
#define TWISTOR_DIC_ONE 1048576 /* in a warp and in the small solves */
#define TWISTOR_DIC_FEATURELESS 0 /* the outcomes of a fit */
#define TWISTOR_DIC_OUT_OF_VIEW 1
#define TWISTOR_DIC_UNSETTLED 2
#define TWISTOR_DIC_CONVERGED 3
#define TWISTOR_DIC_PARAMETERS_ADDRESS 0 /* in data memory */

struct twistor_dic_search { /* for the whole-pixel shift that fits a subset best */
  uint32_t subset_corner; /* the address of its first pixel, in an image of bytes */
  uint32_t window_corner; /* where the first shift takes that pixel */
  int32_t half; /* a subset's side is 2 half + 1 */
  int32_t dx_count; /* the number of shifts each way */
  int32_t dy_count;
};

struct twistor_dic_shift { /* what a search finds, counted from its first shift */
  int32_t dx;
  int32_t dy;
};

struct twistor_dic_start { /* of a fit */
  int32_t x; /* the subset's centre in the reference */
  int32_t y;
  int32_t half;
  int32_t shift[2]; /* whole pixels, from which the warp's u and v count */
  int32_t iteration_limit;
  int32_t warp[6];
};

struct twistor_dic_fit {
  int32_t warp[6];
  int32_t outcome;
  int32_t iterations;
  int32_t correlation; /* / 32768, before the last step */
  int32_t scale; /* the variance and the Hessian are times the square of the pixels, / 2^scale */
  int32_t variance; /* of the reference's subset */
  int32_t inverse_hessian[12]; /* the rows of u and v, times 2^40 */
};

#endif
