# One step of reweighted least squares, on the control unit.
#
# A pair's two equations have the factors of the unknowns in a correction to u and to v, and then the residual. Each kind of
# motion has the first so many unknowns.
#
#            shifts     scale  turn   stretch  shear    tilts
#     u      1    0       u     -v       u       v     u u  u v
#     v      0    1       v      u      -v       u     u v  v v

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

# The term in an equation's column, counted from 1 and with its sign; or 0.
.function ninth(k, a, b, c, d, e, f, g, h, i) = k == 0 ? a : ninth(k - 1, b, c, d, e, f, g, h, i, 0)
.function term_in(axis, column) = axis == 0 ? ninth(column, 1, 0, 2, -3, 2, 3, 4, 5, 7) : ninth(column, 0, 1, 3, 2, -3, 2, 5, 6, 8)
.function moment_number(low, high) = (low - 1) * (2 * TERMS - low) / 2 + high - 1
.function moment(a, b) = lw(sums + 4 * moment_number(min(abs(a), abs(b)), max(abs(a), abs(b))))
.function plus_moment(total, a, b) = a * b > 0 ? total + moment(a, b) : a * b < 0 ? total - moment(a, b) : total

# Narrows the moments in `sums`, and adds them up to `normal`, with 30 bits. The first moment's cells hold no other.
.procedure write_normal
    .scalar source, low, high, first
    set source, sums + 8 * TERMS
    set low, 0
    set high, 0
    for.plain row, 1, TERMS
        set low, low | lw(source)
        set high, high | lw(source + 4)
        set source, source + 8 * (TERMS - row)
    end
    srl low, low, 29
    srl first, lw(sums), 30
    shift = bits_of(high << 3 | low | lw(sums + 4) << 2 | first)
    sw shift, sum_shift
    call narrow_numbers(sums, sums, MOMENTS, shift)
    .for i, 0, COLUMNS
        .for j, i, COLUMNS
            sw plus_moment(plus_moment(0, term_in(0, i), term_in(0, j)), term_in(1, i), term_in(1, j)), cell(i, j)
        .endfor
    .endfor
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
    call sum_moments
    sw lw(zoom), normal_zoom
    call write_normal
    sw lw(cell(RESIDUAL, RESIDUAL)), squares
    following = next_zoom()
    call eliminate
    call substitute
    call correct
    sw following, zoom
.endprocedure
