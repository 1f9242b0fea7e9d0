# Gradients at the even pixels of one row of levels 1 to 3, and those pixels of level 3 for the next octave.
# Out: half_block samples for each map, from OUTPUT_ROW on. A sample is 7 bits of angle above 9 of magnitude.
# Takes 61 cycles for each pair of columns, and about 60 more. Keeps the registers that extrema.s lists.

.include "ring.inc"

.function gradient_row(level) = level_row(level, gradient_lag(level) - lag(level))

# A sample takes 75 cycles, mostly waiting, so a new one starts every 20: no two times below are equal modulo 20.
GRADIENT_INTERVAL = 20
.macro gradient_at time, level
    here = [column + gradient_row(level)]
    result = [second_column + OUTPUT_ROW + (level - 1) * OUTPUT_STEP - 2]
    smaller_twice = v(level)
    larger = v(15 + level)
    mirror = v(18 + level)                  # subtracting from 2^n - 1 is an exclusive or
    tangent = v4
    folded = v5
    dx = v6
    dy = v7
    cell = v8
    slope = v9
    excess = v10
    length = v11
    angle = v23

    .if time == 0
        vsub.u.set dx, [here + 1], [here - 1]
    .elif time == 1
        vsel.lt mirror, half_turn_mirror, 0
    .elif time == 2
        vsub.u.lt dx, [here - 1], [here + 1]
    .elif time == 3
        vsub.u.set dy, [here + ROW], [here - ROW]
    .elif time == 4
        vsub.u.lt dy, [here - ROW], [here + ROW]    || addiu column, column, level == SCALES ? 2 : 0
    .elif time == 9
        vxor.lt mirror, mirror, 0xffff
    .elif time == 10
        vmax.set larger, dx, dy
    .elif time == 11
        vmin.mul smaller_twice, dx, dy, 2
    .elif time == 15
        vxor.lt mirror, mirror, 0x3fff
    .elif time == 16
        vsrl cell, larger, RECIPROCAL_SHIFT
    .elif time == 25
        lut cell
    .elif time == 37
        cdpe.mul.u.cu.m.s tangent, smaller_twice
    .elif time == 46                        # atan t is about t (pi / 4 + 0.273 (1 - t))
        vmul.r.h slope, tangent, -11388
    .elif time == 52
        vadd.mul.r.h folded, slope, 22078, tangent
    .elif time == 58                        # the length is larger + smaller tan(angle / 2)
        vmul.u.r.h excess, smaller_twice, folded
    .elif time == 59
        vxor.u.mul.r.h angle, folded, mirror, 65536 / (MAGNITUDE_MASK + 1)
    .elif time == 67
        vmul.r.h acc, larger, 1260
    .elif time == 68
        vmac.h length, excess, 2068
    .elif time == 73
        vmul acc, angle, MAGNITUDE_MASK + 1
    .elif time == 74
        vmin.mac result, length, MAGNITUDE_MASK, 1
    .endif
.endmacro

# Finishes the three samples of the pass before, and starts three more if asked.
.macro gradient_pass starts
    period = SCALES * GRADIENT_INTERVAL
    .for cycle, 0, period
        .for level, 1, SCALES + 1
            since_start = cycle - (level - 1) * GRADIENT_INTERVAL
            gradient_at since_start + period, level
            .if starts
                gradient_at since_start, level
            .endif
        .endfor
    .endfor
.endmacro

.macro take_gradients
    half_turn_mirror = v22
    vmov half_turn_mirror, 0x7fff           || route [ring_end + gradient_row(1) - 1]   || move column, ring
    vmov [ring + gradient_row(1) - 1], left || route [ring_end + gradient_row(2) - 1]   || move second_column, ring
    vmov [ring + gradient_row(2) - 1], left || route [ring_end + gradient_row(3) - 1]
    vmov [ring + gradient_row(3) - 1], left || loop half_block, last_pass
    halved = [second_column + OUTPUT_ROW + SCALES * OUTPUT_STEP]
    vmov halved, [column + gradient_row(SCALES)]    || addiu second_column, second_column, 1
    gradient_pass 1
last_pass:
    addiu second_column, second_column, 1
    gradient_pass 0
.endmacro
