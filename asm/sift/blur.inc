# One row of a Gaussian level, and of the difference below it. Levels are in grey levels / 256.

.include "ring.inc"

# The vertically filtered row, with the neighbours' columns on both sides.
BETWEEN = radius_of(LAST_LEVEL)
.assert 2 * BETWEEN + MAX_BLOCK <= SCRATCH_ROWS * ROW, "the scratch rows are too few"

# Extends BETWEEN by `radius` columns each way. Beyond the strip's edges its last pixel repeats.
# A block that is narrower than the radius passes on what it has just received.
.macro exchange_columns radius, first, last
    vcmp strip_side, 0                      || addiu column, ring_last, 1
    loop padding, padded
    vmov.gt [column + BETWEEN], last        || addiu column, column, 1
padded:
    route [ring_end + BETWEEN - 1]          || move column, ring
    .for k, 0, radius
        vsel.lt [ring + BETWEEN - 1 - k], first, left   || route [ring + BETWEEN + k]
        .if k < radius - 1
            vsel.gt [ring_end + BETWEEN + k], last, right   || route [ring_end + BETWEEN - 2 - k]
        .else
            vsel.gt [ring_end + BETWEEN + k], last, right
        .endif
    .endfor
.endmacro

# Blurs the buffer whose newest row is at `source`, or goes to `idle` with the row in $t0 if that is outside the octave.
# Takes (2 radius + 3) block + 2 radius cycles, and about 20 more.
.macro blur_row level, source, sigma, window, idle
    first = v1
    last = v2
    radius = gaussian_radius(sigma)
    centre = [column + source - radius * ROW]
    filtered = [column + BETWEEN]
    store_slot = (STORE_DELAY - 1) % (radius + 1)

    addiu $t0, step, -lag(level)
    sltu $t1, $t0, height
    beqz $t1, idle
    addiu column, ring_end, -1
    loop block, down_done
    gaussian filtered, centre, ROW, sigma, window, store_slot, column, -1
down_done:
    filter_step first, v0, 0, 0, 0, window, column, 0
    vmov last, [ring_last + BETWEEN]
    exchange_columns radius, first, last

    loop block, across_done
    .if level == 0
        gaussian [column + level_row(0, 0)], filtered, 1, sigma, 16, store_slot, column, 1
    .else
        # The difference takes one more cycle, and the last level is needed for nothing else.
        is_kept = level < LAST_LEVEL
        slot = is_kept and radius >= STORE_DELAY - 2 ? STORE_DELAY - 2 : (STORE_DELAY - 1) % (radius + 2)
        gaussian is_kept ? [column + level_row(level, 0)] : acc, filtered, 1, sigma, 16, slot, column, 0
        vmac.u.h [column + difference_row(level - 1, 0)], centre, -65536    || addiu column, column, 1
    .endif
across_done:
.endmacro

# Repeats the first row of the source just before the level starts, and the level's last row after it has ended.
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
