# The array works on one subset at a time. In a fit, each PE has one of its rows.

.include "lib/totals.s"
.include "interface.inc"

# Local memory. A plane has a value for each pixel of the row, and zeros after them.
PITCH = PRODUCT_GROUP * ceil(MAX_SUBSET / PRODUCT_GROUP)
REFERENCE_PLANE = PARAMETERS                # in samples * 3 / 8; before it, its change by each parameter
ONES_PLANE = 7
WARPED_PLANE = 8                            # the target, in samples * 9 / 32
FIXED_PLANES = 8
.function triangle(n) = n * (n + 1) >> 1    # the pairs among n planes, each with itself too
TOTALS = (FIXED_PLANES + 1) * PITCH
STRIP = TOTALS + triangle(FIXED_PLANES) * TOTAL_WORDS   # the rows of an image that are in work
STRIP_WORDS = LOCAL_WORDS - STRIP
.assert LOCAL_WORDS == 2048, "image correlation needs local memories of 2048 words"
.region planes, 0, STRIP
.region strip, STRIP

.data
.align 4
this_search:        .space search.BYTES
this_shift:         .space shift.BYTES
this_start:         .space start.BYTES
this_fit:           .space fit.BYTES
products:           .space 8 * triangle(FIXED_PLANES)   # 64-bit sums of products of planes
.text

# Addresses of their fields.
.function in_search(field) = this_search + 2 * field
.function in_shift(field) = this_shift + 2 * field
.function in_start(field) = this_start + 2 * field
.function in_fit(field) = this_fit + 2 * field
.function warp(axis, n) = in_fit(fit.warp) + 4 * (3 * axis + n)

.scalar width                               # of the images
.scalar half, side                          # of the subset
