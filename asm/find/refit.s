# Least squares on the inliers among all matches, until their number settles. Each pass solves for a correction to the
# model, so that the rounding in its equations does not stay in the result.

.include "fractions.s"
.include "ransac.s"

MAX_PASSES = 6
UNKNOWNS = TERMS - 1                        # W1 stays as it is
MIN_PIVOT = 4                               # below it, the inliers are too close to a line or a point

# Local memory: a batch of pairs, and their equations for u and v. Each has the unknowns' factors, and then its error.
.region match, 0
EQUATIONS = pair.WORDS
ERROR = UNKNOWNS
.function equation(axis, column) = [EQUATIONS + TERMS * axis + column]

# The normal equations. A cell has the sums of its products' high and low words, and then their mean.
CELL_BYTES = 8
ROW_BYTES = TERMS * CELL_BYTES
normal = scratch
NORMAL_END = normal + UNKNOWNS * ROW_BYTES
.assert UNKNOWNS * ROW_BYTES <= SCRATCH_BYTES, "the normal equations must fit"

.function whole_term(k) = lh(model + 4 * k + 2)
.function origin_at(word) = lhu(origin + 4 * word + 2)

# Writes the batch's equations, and sets L for its inliers.
.macro write_equations
    .vector x, y, weight, error(2)
    vsub x:equation(0, UX), [match + pair.object_x], origin_at(pair.object_x)
    vsub y:equation(0, UY), [match + pair.object_y], origin_at(pair.object_y)
    vmov equation(1, VX), x
    vmov equation(1, VY), y
    .for axis, 0, 2
        .vector minus_place, by_x, by_y
        vsub.mul minus_place, [match + pair.frame_x + axis], origin_at(pair.frame_x + axis), -1
        vmov equation(axis, U1 + 3 * axis), SHIFT_UNIT
        vmul.r.h by_x:equation(axis, WX), x, minus_place
        vmul.r.h by_y:equation(axis, WY), y, minus_place
        vmul.r.m acc, whole_term(U1 + 3 * axis), SHIFT_UNIT
        vmac acc, x, whole_term(UX + 3 * axis)
        vmac acc, y, whole_term(UY + 3 * axis)
        vmac acc, by_x, wx
        vmac acc, by_y, wy
        vmac.m.s error(axis):equation(axis, ERROR), minus_place, w1
    .endfor
    vmul acc, x, wx
    vmac acc, y, wy
    vmcc.s weight, w1, 1
    test_errors error, weight, lw(tolerance)
    ands v0, [match + pair.state]
.endmacro

.macro add_inliers_products
    .scalar row, cell
    set row, EQUATIONS
    set cell, normal
    do
        .vector factor(2)
        vmov factor(0), [row]
        vmov factor(1), [row + TERMS]
        for.plain column, EQUATIONS, EQUATIONS + TERMS
            vmul acc, [column], factor(0)
            vmac.h.lt sum, [column + TERMS], factor(1)
            vmac.u.lt sum, v0, 0
        end
        repeat.plain 2 * TERMS
            .scalar part
            pop part
            sw lw(cell) + part, 0(cell)
            set cell, cell + 4
        end
        set row, row + 1
    until cell == NORMAL_END
.endmacro

# Marks the model's inliers among the pairs, and sums their normal equations.
.procedure sum_inliers -> scalar count
    .scalar source, rest
    for.plain word, 0, NORMAL_END - normal, 4
        sw $zero, normal(word)
        vmov [word >> 2], 0
    end
    call shape_batch(PES, pair.WORDS)
    set source, lw(pairs_address)
    set rest, lw(object_count)
    set count, 0
    wx = whole_term(WX)
    wy = whole_term(WY)
    w1 = whole_term(W1)
    do
        .scalar in_batch
        dmaload source, 0
        dmawait 0
        write_equations
        vmin [match + pair.state], [match + pair.state], PAIR_MATCHED
        vmov.lt [match + pair.state], PAIR_INLIER
        vmov.lt sum, 1
        dmastore source, 0
        pop in_batch
        set count, count + in_batch
        add_inliers_products
        set source, source + PES * pair.BYTES
        set rest, rest - PES
    until rest <= 0
    dmawait 0
.endprocedure

# Divides the sums by the first power of two that is at least `count`.
.macro take_means count
    .scalar bits
    set bits, 0
    do
        set bits, bits + 1
    until (count - 1) >> bits == 0
    for.plain cell, normal, NORMAL_END, CELL_BYTES
        .scalar low
        srlv low, lw(cell + 4), bits
        sw (lw(cell) << (16 - bits)) + low, 0(cell)
    end
.endmacro

# Gauss-Jordan elimination, which leaves the solution in the last column.
.procedure solve
    .scalar row, pivot_column
    set row, normal
    set pivot_column, 0
    do
        .scalar column
        pivot = lw(row + pivot_column)
        if pivot < MIN_PIVOT
            halt
        end
        set column, pivot_column
        do
            set column, column + CELL_BYTES
            in_pivot_row = row + column
            factor = quotient(lw(in_pivot_row), pivot)
            for.plain other, normal, NORMAL_END, ROW_BYTES
                .scalar step
                cell = other + column
                multiply step, lw(other + pivot_column), factor
                sw lw(cell) - step, 0(cell)
            end
            sw factor, 0(in_pivot_row)
        until column == ERROR * CELL_BYTES
        set row, row + ROW_BYTES
        set pivot_column, pivot_column + CELL_BYTES
    until row == NORMAL_END
.endprocedure

.procedure refit
    stage refit
    repeat.plain MAX_PASSES
        .scalar cell
        before = lw(inliers)
        count = sum_inliers()
        sw count, inliers
        if count < MIN_INLIERS
            halt
        end
        take_means count
        call solve
        set cell, normal + ERROR * CELL_BYTES
        for.plain term, model, model + 4 * UNKNOWNS, 4
            sw (lh(term + 2) << 16) - lw(cell), 0(term)
            set cell, cell + ROW_BYTES
        end
        if count == before
            exit
        end
    end
.endprocedure
