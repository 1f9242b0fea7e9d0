# Gradients at the even pixels of levels 1 to 3, as in golden/gradients.cpp, which explains the numbers.
# A sample is 7 bits of angle above 9 of length, and takes 13 cycles.

.include "ring.inc"

SUM_SCALE = 955                             # / 65536
LEAN_UNIT = 2548
ANGLE_TERM = 511
LENGTH_TERM = 241
TURN = 128
QUARTER = 16384

# |dx| + |dy| is largest across a diagonal edge from black to white, where it is under 0.6 of full scale.
RECIPROCALS = ceil(0.65 * SUM_SCALE)

.data
.align 2
reciprocal_table:
    .for total, 0, RECIPROCALS
        .half round(LEAN_UNIT * SUM_SCALE / 64 / max(total, 1))
    .endfor
.text

# The band's two rows of gradients.
.function gradient_row(level, row) = level_row(level, lag(level) - gradient_lag(level) + 2 * row)

# The values for a negative dx and dy. A selection takes only one constant.
.vector left_diagonal, upward_sense

.macro prepare_gradients
    call write_tables(0, reciprocal_table, RECIPROCALS)
    for.plain entry, RECIPROCALS, TABLE_WORDS   # only samples outside the octave reach these
        lutwrite entry, 0
    end
    vmov left_diagonal, 3 * TURN / 8 - QUARTER
    vmov upward_sense, -65536 / TURN
.endmacro

# Also copies the pixel to `copy`, unless that is v0: the look-up leaves its instruction free for that.
.macro take_gradient result, here, copy
    .vector dx, dy, diagonal, sense, total, excess, lean, square, length, tilt
    vabsd.u.set dy, [here + ROW], [here - ROW]
    vsel.lt sense, upward_sense, 65536 / TURN
    vabsd.u.set dx, [here + 1], [here - 1]
    vsel.lt diagonal, left_diagonal, TURN / 8 + QUARTER

    vadd.u.mul.r.h total, dx, dy, SUM_SCALE
    vsub.mul.r.h excess, dx, dy, diagonal
    .if copy == v0
        lut total
    .else
        vmov copy, here || lut total
    .endif
    cdpe.mul.u.r.m lean, excess
    vmul.r.h square, lean, lean
    vadd.mul.r.m length, square, LENGTH_TERM, total
    vsub.mul.r.h tilt, square, ANGLE_TERM, lean
    vadd.mul acc, tilt, diagonal, sense
    vmin.mac result, length, MAGNITUDE_MASK, 1
.endmacro
