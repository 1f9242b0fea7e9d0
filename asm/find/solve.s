# One step of reweighted least squares, on the control unit.
#
# The residuals of u and v are explained by a pair's other terms:
#
#     that of u by    1, u, v    and the two tilts times    u u, u v
#     that of v by    1, u, v    and the same two times     u v, v v
#
# Both have the first three terms, each with unknowns of its own, so those are eliminated once, from the moments. What is left
# of the two equations is then added up, and gives the tilts.

.include "lib/numbers64.s"
.include "equations.s"

MODEL_BITS = 29
MAX_ZOOM = 4

TILT = 5                                    # the row from which the tilts' equations replace the moments
LAST = TERMS - 1

# The narrowed moments, on and above the diagonal. Elimination leaves a row its pivot, and its factors in the other cells.
.function row_of(i) = sums + 2 * i * (2 * TERMS - 1 - i)
.function cell(i, j) = row_of(min(i, j)) + 4 * max(i, j)

change = SUMS_END
model_before = change + 36
SOLVE_END = model_before + 36

.procedure normalise_model
    excess = bits_needed(model, 9) - MODEL_BITS
    leftward = max(-excess, 0)
    for.plain term, model, model + 36, 4
        sw lw(term) << leftward >> (leftward + excess), 0(term)
    end
.endprocedure

# Takes the moments to 29 bits, as some are added in pairs later. The first moment is not, and may have 30.
.procedure narrow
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
.endprocedure

# The largest at which the places' root mean square stays within a quarter of their range.
.procedure next_zoom -> scalar next_one
    .scalar spread
    set spread, lw(cell(1, 1)) + lw(cell(2, 2)) >> 2 * lw(zoom)
    set next_one, 0
    while next_one < MAX_ZOOM and spread <= lw(cell(0, 0)) >> 2
        set spread, 4 * spread
        set next_one, next_one + 1
    end
.endprocedure

# A step of Gaussian elimination, by row `k`, which is at `row`.
.procedure eliminate(scalar k, row)
    .scalar inverse(3), above(TERMS)
    pivot = max(lw(row + 4 * k), 1)
    sw pivot, 0(row + 4 * k)
    call inverse, invert(pivot)
    .for back, 0, LAST                      # from the last row up, as each needs one more of the pivot's row
        .scalar factor
        i = LAST - back
        if k == i
            return
        end
        set above(i), lw(row + 4 * i)
        divide_by factor, above(i), pivot, inverse
        sw factor, (4 * i)(row)
        .for j, i, TERMS
            .scalar step
            multiply step, factor, above(j)
            sw lw(cell(i, j)) - step, cell(i, j)
        .endfor
    .endfor
.endprocedure

# As if each pair stood again, turned by 90 degrees about their middle. The best affine map is then a similarity.
.procedure make_alike
    scale = lw(cell(1, RESIDUAL)) + lw(cell(2, RESIDUAL + 1)) >> 1
    turn = lw(cell(1, RESIDUAL + 1)) - lw(cell(2, RESIDUAL)) >> 1
    .for axis, 0, 2
        sw lw(scatter) >> 1, cell(1 + axis, 1 + axis)
        sw scale, cell(1 + axis, RESIDUAL + axis)
    .endfor
    sw $zero, cell(1, 2)
    sw turn, cell(1, RESIDUAL + 1)
    sw -turn, cell(2, RESIDUAL)
.endprocedure

# The larger of the pivots of u and v goes first, or the other's factor could saturate.
.procedure order_pivots
    sw lw(cell(2, 2)) > lw(cell(1, 1)), is_upright
    if lw(is_upright)
        .for j, 2, TERMS
            of_u = lw(cell(1, j == 2 ? 1 : j))
            sw lw(cell(2, j)), cell(1, j == 2 ? 1 : j)
            sw of_u, cell(2, j)
        .endfor
    end
.endprocedure

# Takes two values from the order of u and v to that of their pivots, or back.
.macro reorder one, other
    difference = (one ^ other) & -lw(is_upright)
    set one, one ^ difference
    set other, other ^ difference
.endmacro

# Leaves what the unknowns cannot explain in the last cell.
.procedure eliminate_all
    call eliminate(0, row_of(0))
    sw lw(cell(1, 1)) + lw(cell(2, 2)), scatter
    if lw(motion) == MOTION_SIMILARITY
        call make_alike
    end
    call order_pivots
    call eliminate(1, row_of(1))
    call eliminate(2, row_of(2))
    .function term(k) = k < 2 ? SQUARE + k : RESIDUAL
    .scalar both(9)
    .for i, 0, 3
        .for j, i, 3
            set both(3 * i + j), lw(cell(term(i), term(j))) + lw(cell(term(i) + 1, term(j) + 1))
        .endfor
    .endfor
    .for i, 0, 3
        .for j, i, 3
            sw both(3 * i + j), cell(TILT + i, TILT + j)
        .endfor
    .endfor
    if lw(motion) == MOTION_HOMOGRAPHY
        call eliminate(TILT, row_of(TILT))
        call eliminate(TILT + 1, row_of(TILT + 1))
    end
.endprocedure

# `value` less `unknown` times the factor at `address`.
.macro take_off value, unknown, address
    .scalar known
    multiply known, unknown, lw(address)
    set value, value - known
.endmacro

# Writes `change`, the small homography of the frame that the solution stands for.
.procedure substitute
    .scalar slant(2)
    by = lw(zoom)
    has_tilts = -(lw(motion) == MOTION_HOMOGRAPHY)
    .for axis, 0, 2
        set slant(axis), lw(cell(TILT + axis, LAST)) & has_tilts
    .endfor
    take_off slant(0), slant(1), cell(TILT, TILT + 1)
    for.plain axis, 0, 8, 4
        .scalar unknown(SQUARE)
        .for back, 0, SQUARE
            k = SQUARE - 1 - back
            .if k == 0
                reorder unknown(1), unknown(2)
            .endif
            set unknown(k), lw(axis + cell(k, RESIDUAL))
            .for i, 0, 2
                take_off unknown(k), slant(i), axis + cell(k, SQUARE + i)
            .endfor
            .for i, k + 1, SQUARE
                take_off unknown(k), unknown(i), cell(k, i)
            .endfor
        .endfor
        row = axis + axis + axis
        sw unknown(1) >> 3 << by, change(row)
        sw unknown(2) >> 3 << by, (change + 4)(row)
        sw unknown(0) >> 4, (change + 8)(row)
    end
    .for axis, 0, 2
        perspective = -slant(axis) >> 4 << 2 * by
        sw perspective, change + 24 + 4 * axis
        sw lw(tilt + 4 * axis) - perspective, tilt + 4 * axis
    .endfor
    sw $zero, change + 32
.endprocedure

# Follows the model by the change.
.procedure correct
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
    call narrow
    sw lw(cell(RESIDUAL, RESIDUAL)) + lw(cell(LAST, LAST)), squares
    following = next_zoom()
    call eliminate_all
    call substitute
    call correct
    sw following, zoom
.endprocedure
