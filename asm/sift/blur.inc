# The parts that make one row of a Gaussian level, and of the difference below it: filter down the columns, exchange
# columns with the neighbours, and filter across. Levels are in grey levels / 256.
# They take the flags of `vcmp strip_side, 0`.

.include "ring.inc"

# A row that has been filtered down, with room for the neighbours' columns on both sides. Levels take turns at two
# places, since one is read while the next is written.
.function between(level) = radius_of(LAST_LEVEL - 1) * (1 + level % 2) + MAX_BLOCK * (level % 2)
.assert between(LAST_LEVEL) + MAX_BLOCK + radius_of(LAST_LEVEL) <= SCRATCH_ROWS * ROW, "the scratch rows are too few"
first_filtered = v1
last_filtered = v2

# Where the store that ends a loop's body of that many words lands in a later pass.
.function own_store_slot(words) = (STORE_DELAY - 1) % words

# Goes to `idle` with the level's row in $t0, if that is outside the octave.
.macro unless_inside level, idle
    addiu $t0, step, -lag(level)
    sltu $t1, $t0, height
    beqz $t1, idle
    move column, ring
.endmacro

# Filters the buffer whose newest row is at `source`. The caller then loads first_filtered.
.macro filter_down level, source, sigma, window
    radius = gaussian_radius(sigma)
    result = last_filtered:[column + between(level)]
    loop block, done
    gaussian result, [column + source - radius * ROW], ROW, sigma, window, own_store_slot(radius + 1), column, 1
done:
.endmacro

# Extends the filtered row by `radius` columns each way. Beyond the strip's edges its last pixel repeats.
# A block that is narrower than the radius passes on what it has just received.
# Goes to `near_edge`, if that is not 0, unless the next level's row is its radius clear of the top and the bottom.
.macro exchange_columns level, radius, near_edge
    .function left_of(k) = [ring + between(level) - k]
    .function right_of(k) = [ring_end + between(level) - 1 + k]
    rows_above = $t0                        # beyond that radius
    rows_below = $t1
    first_clear = lag(level + 1) + radius_of(level + 1)
    last_clear = lag(level + 1) - radius_of(level + 1) - 1      # + height

    route left_of(0)                        || beqz padding, padded
    subu rows_below, height, step
    vmov last_filtered, [ring_last + between(level)]    || move column, ring_last
    loop padding, padded
    vmov.gt [column + between(level) + 1], last_filtered    || addiu column, column, 1
padded:
    vsel.gt right_of(1), last_filtered, right   || route right_of(0)    || addiu rows_above, step, -first_clear
    vsel.lt left_of(1), first_filtered, left    || route left_of(-1)    || addiu rows_below, rows_below, last_clear
    .for k, 2, radius
        vsel.gt right_of(k), last_filtered, right   || route right_of(1 - k)    || or $t2, rows_above, rows_below
        vsel.lt left_of(k), first_filtered, left    || route left_of(-k)
    .endfor
    .if near_edge == 0
        vsel.gt right_of(radius), last_filtered, right  || route right_of(1 - radius)
    .else
        vsel.gt right_of(radius), last_filtered, right  || route right_of(1 - radius)   || bltz $t2, near_edge
    .endif
    vsel.lt left_of(radius), first_filtered, left   || move column, ring
.endmacro

# Gives a new row of differences its neighbours' columns, once `route` has had the first one.
.macro exchange_differences plane
    vmov [ring_end + difference_row(plane, 0)], right   || route [ring_end + difference_row(plane, 0) - 1]
    vmov [ring + difference_row(plane, 0) - 1], left
.endmacro

# Repeats the first row of the source just before the level starts, and the level's last row after it has ended.
# In: $t0, the level's row.
.macro idle_row level, source, sigma, next_level
    radius = gaussian_radius(sigma)
    bltz $t0, above
    subu $t1, $t0, height
    .if level < LAST_LEVEL
        sltiu $t1, $t1, radius_of(level + 1)
        beqz $t1, next_level
        addiu column, ring, level_row(level, 0)
        loop block, repeated
        vmov [column], [column - ROW]       || addiu column, column, 1
    .endif
repeated:
    j next_level
    nop

above:                                      # so are all later levels
    addiu $t0, $t0, 1
    bnez $t0, find_extrema
    li $t1, radius * ROW
    addiu column, ring, source - (radius - 1) * ROW + MAX_BLOCK
    loop $t1, filled
    vmov [column - ROW], [column]           || addiu column, column, -1
filled:
    j find_extrema
    nop
.endmacro

# The whole of a step's level 0, from a source whose values need a shift of `window`. Goes on to blur_levels.
.macro blur_source sigma, window
    radius = gaussian_radius(sigma)
    unless_inside 0, idle
    filter_down 0, SOURCE_ROW, sigma, window
    vmov first_filtered, [ring + between(0)]
    exchange_columns 0, radius, 0
    loop block, done
    gaussian [column + level_row(0, 0)], [column + between(0)], 1, sigma, 16, own_store_slot(radius + 1), column, 1
done:
    j blur_levels
    nop
idle:
    idle_row 0, SOURCE_ROW, sigma, blur_levels
.endmacro
