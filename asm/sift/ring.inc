# Where the walk down a strip keeps its rows. docs/internals/sift-pyramid.md has drawings.
#
# Each PE owns a block of neighbouring columns. A step adds BAND rows to every level, each level as far behind the one
# below as its filter reaches. All of local memory is one ring whose base moves on by BAND rows a step, so a row of a
# given age always has the same offset, and nothing is ever copied to make room.

.include "filters.inc"

.assert LOCAL_WORDS == 2048, "SIFT needs local memories of 2048 words"

MAX_BLOCK = 12
ROW = MAX_BLOCK + 2                         # columns -1 to 12
BAND = 4
STEP_WORDS = BAND * ROW
PLANES = LAST_LEVEL                         # plane p is level p + 1 less level p

# A step's band starts this many rows above that of level 0. Gradients are taken at the even rows. They share a loop
# with the extrema, which come later, so those of level 2 wait for level 3's.
.function lag(level) = series(n, 1, level + 1, reach(n))
.function extremum_lag(level) = lag(level + 2) + 1
.function gradient_lag(level) = 2 * ceil(lag(level == 1 ? 1 : SCALES) / 2)

# The parts of the ring, from its base upward. Each function gives the offset of column 0 in a row of the step's band;
# older rows have negative numbers.

# Bands that have been filtered down, with room for the neighbours' columns on both sides. Levels take turns at two
# places, since one is read while the next is written. The lists of extrema use the same words later in the step.
BETWEEN_PITCH = MAX_BLOCK + 2 * IMAGE_RADIUS
.function between_offset(level, row) = (level % 2 * BAND + row) * BETWEEN_PITCH + IMAGE_RADIUS
FIRST_SLOT = ROW + 3
SCRATCH_WORDS = max(2 * BAND * BETWEEN_PITCH, FIRST_SLOT + (SCALES * BAND - 1) * ROW + MAX_BLOCK)

# The differences, coarsest first. The same pixel of the next plane is always PLANE words away.
PLANE_ROWS = 13
.assert PLANE_ROWS >= reach(LAST_LEVEL - 1) + BAND + 2, "a plane's band would replace rows that are still tested"
PLANE = -PLANE_ROWS * ROW
COARSEST_PLANE = SCRATCH_WORDS + 2 * ROW + 1
.function plane_start(plane) = COARSEST_PLANE + (plane + 1 - PLANES) * PLANE
.function plane_offset(plane, row) = plane_start(plane) + (lag(LAST_LEVEL) - lag(plane + 1) + row) * ROW
.function tested_offset(level, row) = plane_offset(level, lag(level + 1) - extremum_lag(level) + row)

# Between the two coarsest planes: places for a candidate's record, above those of the last step, which are being sent.
# They and ZERO_WORD may lie on the rows of the finer plane that only the last filter has needed. The next step's last
# filter spares all but the lowest.
WAITING_RECORD = plane_offset(PLANES - 1, BAND) - 1 + STEP_WORDS
LATER_RECORD = WAITING_RECORD + RECORD_WORDS
SPARE_RECORD = WAITING_RECORD - RECORD_WORDS
ZERO_WORD = tested_offset(SCALES, 0) - FIRST_SLOT
.assert LATER_RECORD + RECORD_WORDS <= min(ZERO_WORD, SPARE_RECORD + STEP_WORDS), "the candidates' records do not fit"

# Two rows of each map, above those that the last step is still sending. They replace the oldest rows of level 3.
OUTPUTS = plane_offset(0, BAND) - 1 + STEP_WORDS
OUTPUT_PITCH = MAX_BLOCK / 2
.function output_offset(map, row) = OUTPUTS + (MAPS * row + map) * OUTPUT_PITCH

# The levels, coarsest first. A level keeps the rows that the next one's filter needs. Once those are filtered, the next
# level's band replaces the oldest of them. Of the level above these, only the difference is kept.
LEVELS = output_offset(0, 2) - STEP_WORDS + 1
.function level_offset(level, row) = LEVELS + (series(n, level, SCALES + 1, 2 * reach(n + 1)) + row) * ROW

# The image, in the same way, and then the band that is on its way. An image that is doubled has half of every second row.
.function image_offset(row) = level_offset(0, 2 * IMAGE_RADIUS + row)
.function undoubled_offset(row) = level_offset(0, 2 * (reach(ON_PIXEL) + reach(HALFWAY) + row))
.assert image_offset(2 * BAND - 1) + MAX_BLOCK <= LOCAL_WORDS, "the rows do not fit local memory"
.assert undoubled_offset(BAND - 1) + MAX_BLOCK / 2 <= LOCAL_WORDS, "the rows do not fit local memory"

.region in_even_between, 0
.region in_odd_between, 0
.region in_lists, 0
.region in_planes, 0
.region in_records, 0
.region in_outputs, 0
.region in_levels, 0
.function between_row(level, row) = [(level % 2 == 0 ? in_even_between : in_odd_between) + between_offset(level, row)]
.function plane_row(plane, row) = [in_planes + plane_offset(plane, row)]
.function tested_row(level, row) = [in_planes + tested_offset(level, row)]
.function output_row(map, row) = [in_outputs + output_offset(map, row)]
.function level_row(level, row) = [in_levels + level_offset(level, row)]
.function image_row(row) = [in_levels + image_offset(row)]
.function undoubled_row(row) = [in_levels + undoubled_offset(row)]

# A step's stores end beside the next step's first loop, before any level replaces their rows. That wait leaves out the
# last few transfers, which have only just begun: late candidates' records, or rows at an edge. Empty ones make up their
# number.
LATE_TRANSFERS = BAND

.macro close_stores
    dmaset ROWS, 0
    .for n, 0, LATE_TRANSFERS
        dmastore 0, 0
    .endfor
.endmacro

.macro await_stores
    dmawait LATE_TRANSFERS
.endmacro

# The state of the walk.
.scalar ring, ring_end                      # the base, and the base + block
.scalar pairs, pairs_end                    # block / 2, and the base + that
.scalar top                                 # the first row of level 0's band, counted from the part's first
.scalar block
.scalar padding                             # the unused columns of a part's last PE
.vector strip_side                          # -1 in a part's first PE, 1 from its last one on, else 0
.vector strip_y                             # the octave's row of the part's row 0
.vector inner_rows                          # those from row 1 on that may have a candidate: none in a margin

# A strip with parts starts so far above their first rows that the extrema of row 1 have all that they depend on.
LEAD_ROWS = BAND * ceil(lag(LAST_LEVEL) / BAND)

.data
.align 4
strip_parts:        .word 0                 # side by side, as parts.s describes
part_pes:           .word 0                 # from one part to the next
part_rows:          .word 0
strip_height:       .word 0                 # the rows of the last part
last_part_y:        .word 0
walked_rows:        .word 0                 # extrema are sought in all but the first and the last
.text
