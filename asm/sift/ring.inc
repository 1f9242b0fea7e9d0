# The state of the walk down a strip.
#
# Each PE owns a block of up to 10 neighbouring columns. A step adds one row to every level, each level as far behind
# the one before as its filter reaches. All of local memory is one ring whose base moves on by a row each step, so the
# row that is n steps old always has the same offset, and nothing is ever copied to make room.

.include "lib/gaussian.inc"

.assert LOCAL_WORDS == 2048, "SIFT needs local memories of 2048 words"

MAX_BLOCK = 10
ROW = MAX_BLOCK + 2                         # columns -1 to 10
LAST_LEVEL = SCALES + 2

.function level_sigma(level) = BASE_SIGMA * pow(2, level / SCALES)
.function blur_between(before, after) = sqrt(after * after - before * before)
.function blur_of(level) = blur_between(level_sigma(level - 1), level_sigma(level))
.function radius_of(level) = gaussian_radius(blur_of(level))

# Step t makes row t - lag of a level, and of the difference below it.
.function lag(level) = series(n, 1, level + 1, radius_of(n))
.function extremum_lag(level) = lag(level + 2) + 1
# Gradients are taken in the even steps, at even rows.
.function gradient_lag(level) = 2 * (lag(level) // 2 + 1)
# Step t has row t + SOURCE_LEAD of the source, and that of later steps is on its way.
SOURCE_LEAD = 5
SOURCE_ROWS_AHEAD = 6

# The ring in rows. A buffer is named by its newest row, with the older ones below. The differences are spaced so that
# one row of two neighbouring ones is always PLANE_ROWS apart, and other buffers fill the gaps.
SCRATCH_ROWS = 4
PLANE_ROWS = 13
.function difference_head(plane) = SCRATCH_ROWS + 2 + (4 - plane) * PLANE_ROWS + lag(LAST_LEVEL) - lag(plane + 1)
.function difference_rows(plane) = extremum_lag(min(plane + 1, SCALES)) + 2 - lag(plane + 1)
.function difference_tail(plane) = difference_head(plane) - difference_rows(plane) + 1
.function level_rows(level) = 2 * radius_of(level + 1) + 1
SOURCE_HEAD = difference_head(0) + 2 * SOURCE_LEAD + 1
.function upper_level_head(level) = SOURCE_HEAD + SOURCE_ROWS_AHEAD + series(m, 1, level + 1, level_rows(m))
.function level_head(level) = level == 0 ? difference_head(4) + level_rows(0) : upper_level_head(level)
OUTPUT_HEAD = difference_head(1) + 4        # two rows being written, above two being stored
RING_WORDS = (level_head(4) + 1) * ROW

.assert level_head(0) < difference_tail(3), "level 0 overlaps a difference"
.assert difference_head(3) < difference_tail(2) and difference_head(2) < difference_tail(1), "differences overlap"
.assert OUTPUT_HEAD < difference_tail(0), "the output rows overlap a difference"

# The same in words: the offset of column 0.
.function row_offset(row) = row * ROW + 1
.function level_row(level, age) = row_offset(level_head(level) - age)
.function difference_row(plane, age) = row_offset(difference_head(plane) - age)
SOURCE_ROW = row_offset(SOURCE_HEAD)
OUTPUT_ROW = row_offset(OUTPUT_HEAD - 1)
OUTPUT_STEP = ROW / 2                       # from one map's samples to the next

column = $s1                                # ring + the column in work
ring = $s2
ring_end = $s3                              # ring + block
ring_last = $s4                             # ring + the column of the strip's last pixel in its PE
second_column = $s5
height = $s6
block = $s7
step = $s0
half_block = $t8
padding = $t9                               # unused columns in the strip's last PE
candidate_count = $k0
first_level = $gp                           # the routine that starts a step
extremum_threshold = $fp
octave_slots = $sp                          # 32 * octaves since the first

is_owned = v15                              # 1 outside the strip's margins, else 0
strip_side = v31                            # -1 in the first PE, 1 from the last one on, else 0
block_x = v30                               # the octave's column of the block's column 0
