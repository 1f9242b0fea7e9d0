# The array works on one subset at a time, with one of its rows in each PE.

MAX_SUBSET = 63
MAX_RANGE = 31

# Local memory. The planes are zero beyond the subset.
PITCH = PRODUCT_GROUP * ceil(MAX_SUBSET / PRODUCT_GROUP)
PARAMETERS = 6                              # u, ux, uy, v, vx, vy, each with a plane: the reference's change by it
REFERENCE_PLANE = 6                         # samples * 3 / 8, as are those
ONES_PLANE = 7
WARPED_PLANE = 8                            # the target, in samples * 9 / 32
FIXED_PLANES = 8
TOTALS = (FIXED_PLANES + 1) * PITCH
STRIP = TOTALS + FIXED_PLANES * FIXED_PLANES * TOTAL_WORDS      # the rows of an image that are in work
STRIP_WORDS = LOCAL_WORDS - STRIP
.assert LOCAL_WORDS == 2048, "image correlation needs local memories of 2048 words"

ONE = 1 << 20                               # in the warp and in the small solves

FEATURELESS = 0                             # the outcomes of a fit
OUT_OF_VIEW = 1
UNSETTLED = 2
CONVERGED = 3

centre_x = $k0
centre_y = $k1
half = $gp                                  # the subset reaches this far from its centre
subset = $sp                                # 2 half + 1
width = $fp
first_row = $s7                             # PE 0's, from the centre
row_count = $s6                             # an array with too few PEs takes the subset in several rounds
