# What the pyramid lists for each extremum, and how refinement finds its place from that.

.include "ring.inc"

CANDIDATE_X = 0
CANDIDATE_Y = 1
CANDIDATE_PLANE = 2                         # MAPS * octaves since the first + level
CANDIDATE_VALUE = 3
CANDIDATE_SLOPE = 4                         # twice d/dx, d/dy, d/ds
CANDIDATE_CURVATURE = 7                     # four times xx, yy, ss, xy, xs, ys
CANDIDATE_WORDS = 13

# What the candidates of an octave share is in the last entries of the look-up tables, MAPS for each octave. Only
# gradients outside an octave look there.
OCTAVE_ENTRIES = TABLE_WORDS - MAPS * MAX_OCTAVES
OCTAVE_WIDTH = 0
OCTAVE_HEIGHT = 1
OCTAVE_MAP_ROWS = 2                         # rows of one map, summed over the earlier octaves

.macro look_up_octave result, candidate, field
    .vector entry
    vor acc, [candidate + CANDIDATE_PLANE], MAPS - 1
    vmac entry, OCTAVE_ENTRIES + field - (MAPS - 1), 1
    lut entry
    cdpe result
.endmacro

# The extremum's pixel in its octave, and that octave's size.
.macro locate_candidate candidate, octave, x, y, level, width, height
    vsub.mul.h octave, [candidate + CANDIDATE_PLANE], MAPS * lw(doubling), 65536 / MAPS
    vand level, [candidate + CANDIDATE_PLANE], MAPS - 1
    vmov x, [candidate + CANDIDATE_X]
    vmov y, [candidate + CANDIDATE_Y]
    look_up_octave width, candidate, OCTAVE_WIDTH
    look_up_octave height, candidate, OCTAVE_HEIGHT
.endmacro

# Writes the two words of a gradient sample's address, from the first map.
.macro locate_sample address, candidate, sample_x, sample_y, level, height
    .vector earlier_rows, map_rows, first_row, earlier_levels
    look_up_octave earlier_rows, candidate, OCTAVE_MAP_ROWS
    vsrl map_rows, height, 1
    vsub earlier_levels, level, 1
    vadd.mul first_row, map_rows, MAP_SPARE_ROWS, earlier_levels
    vmul.u acc, earlier_rows, MAPS * lw(map_pitch)
    vmac.u acc, first_row, lw(map_pitch)
    vmac acc, sample_y, lw(map_pitch)
    vmac address, sample_x, 2
    vmcc [address + 1], 0, 0
.endmacro
