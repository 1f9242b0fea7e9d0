# The normal equations of a correction to the model, from all pairs and with their weights.
#
# An equation has the factors of the unknowns in a correction to u or v, and then the residual. The unknowns are two
# shifts, a scale and a turn; then a stretch and a shear; then two tilts. So each kind of motion has the first so many.

.include "lib/pe_math.inc"
.include "lib/totals.s"
.include "held.s"

UNKNOWNS = MOTION_HOMOGRAPHY
RESIDUAL = UNKNOWNS
COLUMNS = UNKNOWNS + 1
CELLS = COLUMNS * (COLUMNS + 1) / 2         # on and above the diagonal
FINE_UNITS = 8                              # to a unit: residuals are in these
INLIER_TURNS = 6
INLIER_SIZES = 13
WEIGHED = 4                                 # in tolerances: a pair that is further off has no weight
SPREAD_DEVIATIONS = 3                       # a pair that is so far off has a quarter

# Data memory, as `Fit` of the golden model has it.
zoom = first_held + 4
deviation = zoom + 4
tilt = deviation + 4
half = tilt + 8
normal_zoom = half + 12
sum_shift = normal_zoom + 4
squares = sum_shift + 4
variance = squares + 4
rivals = variance + 4
sums = rivals + 4                           # of 64 bits
normal = sums + 8 * CELLS
ROW_BYTES = 4 * COLUMNS
.function cell(i, j) = normal + ROW_BYTES * i + 4 * j
NORMAL_END = cell(COLUMNS, 0)

# Local memory
EQUATIONS = HELD_END                        # a plane for each column, in which equations gather until it is full
TOTALS = EQUATIONS + COLUMNS * PRODUCT_GROUP
.function column_of(equations, column) = [equations + EQUATIONS + PRODUCT_GROUP * column]

# Each pass leaves them so for the next.
.procedure clear_equations
    for.plain word, EQUATIONS, TOTALS + CELLS * TOTAL_WORDS
        vmov [word], 0
    end
.endprocedure

# Adds the equations that have gathered to the totals, and clears them.
.procedure add_equations
    .scalar total
    set total, TOTALS
    for row, 0, COLUMNS
        plane = EQUATIONS + PRODUCT_GROUP * row
        add_products plane, plane, PRODUCT_GROUP, total, COLUMNS - row
        set total, total + TOTAL_WORDS * (COLUMNS - row)
        .for k, 0, PRODUCT_GROUP
            vmov [plane + k], 0
        .endfor
    end
.endprocedure

# Starts with two equations in one PE. They say that the plane faces the camera, give or take 45 degrees at
# a focal length of ONE, and matter only where the pairs cannot tell.
.procedure start_with_prior
    firmness = max(min(lw(deviation) << 2 * lw(zoom) >> 4, 32767), 1)
    .for axis, 0, 2
        pull = max(min(-product(lw(deviation), lw(tilt + 4 * axis)), 32767), -32767)
        vcmp id, 0
        vmov.eq column_of(axis, 6 + axis), firmness
        vmov.eq column_of(axis, RESIDUAL), pull
    .endfor
.endprocedure

# A row of the model times (x, y, ONE), / 65536, in two words.
.macro apply_row value, row, at
    terms = model + 12 * row
    vmul acc, at(pair.object_x), lhu(terms)
    vmac acc, at(pair.object_y), lhu(terms + 4)
    vmac acc, ONE, lhu(terms + 8)
    vmcc acc, at(pair.object_x), lh(terms + 2)
    vmac acc, at(pair.object_y), lh(terms + 6)
    vmac value(0), lh(terms + 10), ONE
    vmac.h value(1), v0, 0
.endmacro

# How far each pair's place in the frame is from the model's, in fine units. `depth` is 8 or less near the horizon.
.macro find_residuals residual, depth, at
    .vector w(2), sixteen(1), divisor(1), inverse(1), error(2)
    apply_row w, 2, at
    .for axis, 0, 2
        .vector predicted(2)
        apply_row predicted, axis, at
        vmul.u acc, w(0), at(pair.frame_x + axis)
        vmac.u acc, predicted(0), -ONE
        vmcc acc, w(1), at(pair.frame_x + axis)
        vmac.m.s error(axis), predicted(1), -ONE
    .endfor
    vmov depth, w(1)
    vmov divisor(0), w(1)
    vmov sixteen(0), 16
    divide inverse, sixteen, divisor, 1
    .for axis, 0, 2
        vmul.m.s.cu residual(axis), error(axis), inverse(0)
    .endfor
.endmacro

# The root of Geman and McClure's weight, / 32768. `gain` is 65536 over the residual whose weight is a quarter.
.macro find_weight weight, residual, gain
    .vector scaled(2), top(1), bottom(1)
    .for axis, 0, 2
        vmul.m.s scaled(axis), residual(axis), gain
    .endfor
    vmov top(0), 256
    vmul acc, 256, 256
    vmac acc, scaled(0), scaled(0)
    vmac.m.s bottom(0), scaled(1), scaled(1)
    divide weight, top, bottom, 1
.endmacro

# Negative where a residual is within `units`.
.macro find_margin margin, residual, units
    limit = FINE_UNITS * units
    vmul acc, residual(0), residual(0)
    vmac acc, residual(1), residual(1)
    vmac.s margin, limit, -limit
.endmacro

.macro weigh target, value, weight
    vadd.mul.r.h.cu target, value, value, weight
.endmacro

# Writes the batch's states and equations, and adds to the PEs' counts.
.macro write_equations batch, gathered, inlier_count, rival_count, gain
    .function equation(axis, column) = column_of(gathered + axis, column)
    .vector at(PLACES), residual(2), depth, weight(1), place(2), extent, side, near, far, gap, is_weak, difference
    .for word, 0, PLACES
        vsub at(word), [batch + word], origin_at(word)
    .endfor
    find_residuals residual, depth, at
    find_weight weight, residual, gain
    find_margin near, residual, lw(tolerance)
    find_margin far, residual, WEIGHED * lw(tolerance)
    vsub difference, [batch + pair.shape], lw(origin_shape)
    shape_gap gap, difference, INLIER_TURNS, INLIER_SIZES
    vand is_weak, [batch + pair.rank], 1
    vmul depth, depth, -1
    vmov extent, 0
    .for axis, 0, 2
        .vector negated
        vmul.s place(axis), at(pair.frame_x + axis), 1 << lw(zoom)
        vmul.s negated, place(axis), -1
        vmax negated, negated, place(axis)
        vmax extent, extent, negated
    .endfor
    vmul acc, at(pair.frame_x), lw(half)
    vmac acc, at(pair.frame_y), lw(half + 4)
    vmac.s side, -1, lw(half + 8)

    vcmp gap, 256                           # a pair that has failed the ratio test must turn and scale as the origin does
    ors is_weak, 1
    ands [batch + pair.rank], NO_RANK
    ands depth, -8
    vmov.ge near, 0
    ands far, 0
    ands extent, 32767
    ands side, 0
    vmov.ge weight(0), 0
    vcmp near, 0
    vxor [batch + pair.state], is_weak, 1
    vmov.lt [batch + pair.state], PAIR_INLIER
    vadd.lt inlier_count, inlier_count, 1
    vsub acc, rival_count, is_weak
    vmac.ge rival_count, 1, 1

    .vector u, v, one
    vmul.r.h.cu one:equation(0, 0), 2 * 8192, weight(0)
    weigh u:equation(0, 2), place(0), weight(0)
    weigh v:equation(1, 2), place(1), weight(0)
    .for axis, 0, 2
        weigh equation(axis, RESIDUAL), residual(axis), weight(0)
        vmul equation(axis, 3 + axis), v, -1
        vmov equation(1 - axis, 3 + axis), u
        vadd.mul.r.h equation(0, 6 + axis), u, u, place(axis)
    .endfor
    vmov equation(1, 1), one
    vmov equation(0, 5), v
    vmov equation(1, 5), u
    vadd.mul.r.h equation(1, 6), u, u, place(1)
    vadd.mul.r.h equation(1, 7), v, v, place(1)
.endmacro

# Marks and counts the model's inliers, and leaves the normal equations in `sums`.
.procedure sum_equations
    .scalar gathered, count(2)
    .vector inlier_count, rival_count
    call start_with_prior
    gain = 65536 // SPREAD_DEVIATIONS // lw(deviation)
    vmov inlier_count, 0
    vmov rival_count, 0
    set gathered, 2
    for first, 0, sought_word(object.count), PES
        if gathered == PRODUCT_GROUP
            call add_equations
            set gathered, 0
        end
        at = hold_batch(first)
        write_equations [match + at], gathered, inlier_count, rival_count, gain
        set gathered, gathered + 2
    end
    call add_equations
    vmov sum, inlier_count
    vmov sum, rival_count
    pop count(0)
    pop count(1)
    sw count(0), inliers
    sw count(1), rivals
    sw count(0) + count(1), matches
    call collect_totals(TOTALS, sums, CELLS)
.endprocedure
