# What the host and the microcode tell each other. A run does its searches, then its fits.

MAX_SUBSET = 63
MAX_SEARCH_COLUMNS = 63
ONE = 1 << 20                               # in a warp and in the small solves
PARAMETERS = 6                              # of a warp: u, 1 + ux, uy, v, vx, 1 + vy
FEATURELESS = 0                             # the outcomes of a fit
OUT_OF_VIEW = 1
UNSETTLED = 2
CONVERGED = 3
.export MAX_SUBSET, MAX_SEARCH_COLUMNS, ONE, FEATURELESS, OUT_OF_VIEW, UNSETTLED, CONVERGED

.record search                              # for the whole-pixel shift that fits a subset best
    u32 subset_corner                       # the address of its first pixel, in an image of bytes
    u32 window_corner                       # where the first shift takes that pixel
    i32 half                                # a subset's side is 2 half + 1
    i32 dx_count                            # the number of shifts each way
    i32 dy_count
.endrecord

.record shift                               # what a search finds, counted from its first shift
    i32 dx
    i32 dy
.endrecord

.record start                               # of a fit
    i32 x                                   # the subset's centre in the reference
    i32 y
    i32 half
    i32 shift(2)                            # whole pixels, from which the warp's u and v count
    i32 iteration_limit
    i32 warp(PARAMETERS)
.endrecord

.record fit
    i32 warp(PARAMETERS)
    i32 outcome
    i32 iterations
    i32 correlation                         # / 32768, before the last step
    i32 scale                               # the variance and the Hessian are times the square of the pixels, / 2^scale
    i32 variance                            # of the reference's subset
    i32 inverse_hessian(2 * PARAMETERS)     # the rows of u and v, times 2^40
.endrecord

.signature
    u32 image_width
    u32 image_height
    in i16 reference[image_height, image_width]
    inout i16 spline[(image_height + 1) * image_width + 1]  # the target's samples, and a row and one more to spare
    work i16 transposed[image_width, image_height]
    u32 target_is_new, 0, 1                 # 1 if its samples have yet to be turned into the spline, in their place
    u32 search_count = 0
    u32 fit_count = 0
    in u8 tasks[search_count * search.BYTES + fit_count * start.BYTES]  # the searches, then the starts
    out u8 results[search_count * shift.BYTES + fit_count * fit.BYTES]  # the shifts, then the fits
.endsignature
