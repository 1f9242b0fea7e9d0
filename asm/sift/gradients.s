# Gradients at the even pixels of levels 1 to 3, as in golden/gradients.cpp, which explains the numbers.
# A sample is 7 bits of angle above 9 of length, and takes 12 cycles and a look-up.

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

# Both rows' samples in one column. A look-up needs an instruction that leaves it operand b: the copy of a pixel that
# starts the next octave, or else the first sample's square.
.macro take_gradients level, column, sample
    .vector diagonal(2), sense(2), total(2), excess(2)
    .for row, 0, 2
        .vector dx, dy
        here = [column + gradient_row(level, row)]
        vabsd.u.set dy, [here + ROW], [here - ROW]
        vsel.lt sense(row), upward_sense, 65536 / TURN
        vabsd.u.set dx, [here + 1], [here - 1]
        vsel.lt diagonal(row), left_diagonal, TURN / 8 + QUARTER
        vadd.u.mul.r.h total(row), dx, dy, SUM_SCALE
        vsub.mul.r.h excess(row), dx, dy, diagonal(row)
    .endfor
    .for row, 0, 2
        .vector lean, square, length, tilt
        .if level == SCALES
            vmov [sample + output_row(SCALES, row)], [column + gradient_row(level, row)] || lut total(row)
        .elif row == 0
            lut total(0)
        .endif
        cdpe.mul.u.r.m lean, excess(row)
        .if level < SCALES and row == 0
            vpassa.mul.r.h square, lean, total(1), lean || lut total(1)
        .else
            vmul.r.h square, lean, lean
        .endif
        vadd.mul.r.m length, square, LENGTH_TERM, total(row)
        vsub.mul.r.h tilt, square, ANGLE_TERM, lean
        vadd.mul acc, tilt, diagonal(row), sense(row)
        vmin.mac [sample + output_row(level - 1, row)], length, MAGNITUDE_MASK, 1
    .endfor
.endmacro
