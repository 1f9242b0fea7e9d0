# What the pyramid lists for each extremum, and how refinement finds its place from that.

.include "ring.inc"

CANDIDATE_X = 0
CANDIDATE_Y = 1
CANDIDATE_PLANE = 2                         # MAPS * octaves since the first + level
CANDIDATE_VALUE = 3
CANDIDATE_SLOPE = 4                         # twice d/dx, d/dy, d/ds
CANDIDATE_CURVATURE = 7                     # four times xx, yy, ss, xy, xs, ys
CANDIDATE_MAP_ROWS = 13                     # rows of one map, summed over the earlier octaves
CANDIDATE_WIDTH = 14
CANDIDATE_HEIGHT = 15

# The extremum's pixel in its octave, and that octave's size.
.macro locate_candidate candidate, octave, x, y, level, width, height
    vsub.mul.h octave, [candidate + CANDIDATE_PLANE], MAPS * lw(doubling), 65536 / MAPS
    vand level, [candidate + CANDIDATE_PLANE], MAPS - 1
    vmov x, [candidate + CANDIDATE_X]
    vmov y, [candidate + CANDIDATE_Y]
    vmov width, [candidate + CANDIDATE_WIDTH]
    vmov height, [candidate + CANDIDATE_HEIGHT]
.endmacro

# Writes the two words of a gradient sample's address, from the first map.
.macro locate_sample address, candidate, sample_x, sample_y, level
    .vector map_rows, first_row, earlier_levels
    vsrl map_rows, [candidate + CANDIDATE_HEIGHT], 1
    vsub earlier_levels, level, 1
    vadd.mul first_row, map_rows, MAP_SPARE_ROWS, earlier_levels
    vmul.u acc, [candidate + CANDIDATE_MAP_ROWS], MAPS * lw(map_pitch)
    vmac.u acc, first_row, lw(map_pitch)
    vmac acc, sample_y, lw(map_pitch)
    vmac address, sample_x, 2
    vmcc [address + 1], 0, 0
.endmacro
