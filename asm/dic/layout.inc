# The array works on one subset at a time, with one of its rows in each PE.

MAX_SUBSET = 63
MAX_RANGE = 31

# Local memory. The planes are zero beyond the subset.
PITCH = PRODUCT_GROUP * ceil(MAX_SUBSET / PRODUCT_GROUP)
PARAMETERS = 6                              # u, ux, uy, v, vx, vy, each with a plane: the reference's change by it
REFERENCE_PLANE = 6                         # grey levels / 96, as are those
ONES_PLANE = 7
WARPED_PLANE = 8                            # the target, about its middle grey, in grey levels / 18
FIXED_PLANES = 8
TOTALS = (FIXED_PLANES + 1) * PITCH
STRIP = TOTALS + FIXED_PLANES * FIXED_PLANES * TOTAL_WORDS      # the rows of an image that are in work
STRIP_WORDS = LOCAL_WORDS - STRIP
.assert LOCAL_WORDS == 2048, "image correlation needs local memories of 2048 words"

ONE = 1 << 20                               # in the warp and in the small solves

centre_x = $k0
centre_y = $k1
half = $gp                                  # the subset reaches this far from its centre
subset = $sp                                # 2 half + 1
width = $fp
first_row = $s7                             # PE 0's, from the centre
row_count = $s6                             # an array with too few PEs takes the subset in several rounds
