# One step of reweighted least squares, on the control unit.

.include "lib/numbers64.s"
.include "equations.s"

MODEL_BITS = 29
MAX_ZOOM = 4

solution = NORMAL_END
change = solution + ROW_BYTES
model_before = change + 36
SOLVE_END = model_before + 36

.procedure normalise_model
    excess = bits_needed(model, 9) - MODEL_BITS
    leftward = max(-excess, 0)
    for.plain term, model, model + 36, 4
        sw lw(term) << leftward >> (leftward + excess), 0(term)
    end
.endprocedure

# From `sums` to `normal`, with 30 bits.
.procedure narrow
    .scalar source, low, high
    set source, sums
    set low, 0
    set high, 0
    for.plain row, 0, COLUMNS
        set low, low | lw(source)
        set high, high | lw(source + 4)
        set source, source + 8 * (COLUMNS - row)
    end
    srl low, low, 30
    shift = bits_of(high << 2 | low)
    sw shift, sum_shift
    set source, sums
    for row, 0, COLUMNS
        call narrow_numbers(cell(row, row), source, COLUMNS - row, shift)
        set source, source + 8 * (COLUMNS - row)
    end
.endprocedure

# The largest at which the places' root mean square stays within a quarter of their range.
.procedure next_zoom -> scalar next_one
    .scalar spread
    set spread, lw(cell(2, 2)) >> 2 * lw(zoom)
    set next_one, 0
    while next_one < MAX_ZOOM and spread <= lw(cell(0, 0)) >> 2
        set spread, 4 * spread
        set next_one, next_one + 1
    end
.endprocedure

# Gaussian elimination. It leaves the factors below the diagonal, and what the unknowns cannot explain in the last cell.
.procedure eliminate
    .scalar row, column
    set row, normal
    set column, normal
    for k, 0, lw(motion)
        .scalar inverse(3), above(COLUMNS)
        pivot = max(lw(row + 4 * k), 1)
        sw pivot, 0(row + 4 * k)
        call inverse, invert(pivot)
        do
            .for back, 1, COLUMNS           # from the last row up, as each needs one more of the pivot's row
                .scalar factor
                i = COLUMNS - back
                if k == i
                    exit
                end
                set above(i), lw(row + 4 * i)
                divide_by factor, above(i), pivot, inverse
                sw factor, (ROW_BYTES * i)(column)
                .for j, i, COLUMNS
                    .scalar step
                    multiply step, factor, above(j)
                    sw lw(cell(i, j)) - step, cell(i, j)
                .endfor
            .endfor
        end
        set row, row + ROW_BYTES
        set column, column + 4
    end
.endprocedure

.procedure substitute
    .scalar unknown(UNKNOWNS)
    .for back, 1, COLUMNS
        k = UNKNOWNS - back
        set unknown(k), lw(cell(RESIDUAL, k))
        .for i, k + 1, UNKNOWNS
            .scalar known
            multiply known, unknown(i), lw(cell(i, k))
            set unknown(k), unknown(k) - known
        .endfor
        .if k >= MOTION_SIMILARITY
            set unknown(k), unknown(k) & -(k < lw(motion))
        .endif
        sw unknown(k), solution + 4 * k
    .endfor
.endprocedure

# Follows the model by the small homography of the frame that the solution stands for.
.procedure correct
    by = lw(zoom)
    scale = lw(solution + 8)
    turn = lw(solution + 12)
    stretch = lw(solution + 16)
    shear = lw(solution + 20)
    sw (scale + stretch) >> 3 << by, change
    sw (shear - turn) >> 3 << by, change + 4
    sw (shear + turn) >> 3 << by, change + 12
    sw (scale - stretch) >> 3 << by, change + 16
    .for axis, 0, 2
        sw lw(solution + 4 * axis) >> 4, change + 8 + 12 * axis
        perspective = -lw(solution + 24 + 4 * axis) >> 4 << 2 * by
        sw perspective, change + 24 + 4 * axis
        sw lw(tilt + 4 * axis) - perspective, tilt + 4 * axis
    .endfor
    sw $zero, change + 32
    call copy_words(model_before, model, 9)
    for row, 0, 36, 12
        for.plain column, 0, 12, 4
            .scalar step(3)
            .for k, 0, 3
                multiply step(k), lw(row + (change + 4 * k)), lw(column + (model_before + 12 * k))
            .endfor
            term = row + column
            sw lw(term + model) + step(0) + step(1) + step(2), model(term)
        end
    end
    call normalise_model
.endprocedure

.procedure improve
    call sum_equations
    sw lw(zoom), normal_zoom
    call narrow
    sw lw(cell(RESIDUAL, RESIDUAL)), squares
    following = next_zoom()
    call eliminate
    call substitute
    call correct
    sw following, zoom
.endprocedure
