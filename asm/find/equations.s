# The sums from which a correction to the model follows, over all pairs and with their weights. A pair has eight terms, and
# the sums of their products are the moments.

.include "lib/pe_math.inc"
.include "lib/totals.s"
.include "held.s"

TERMS = 8                                   # 1, u, v, u u, u v, v v, and the residuals of u and v
SQUARE = 3
RESIDUAL = 6
MOMENTS = TERMS * (TERMS + 1) / 2           # on and above the diagonal
LANES = 2                                   # batches at a time, as a division takes no longer for two
FINE_UNITS = 8                              # to a unit: residuals are in these
INLIER_TURNS = 6
INLIER_SIZES = 13
WEIGHED = 6                                 # in tolerances: a pair that is further off has no weight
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
scatter = rivals + 4
is_upright = scatter + 4
sums = is_upright + 4                       # of 64 bits
SUMS_END = sums + 8 * MOMENTS

# Local memory
PLANES = HELD_END                           # one for each term, in which batches gather until it is full
TOTALS = PLANES + TERMS * PRODUCT_GROUP
.function term_of(row, term) = [row + PLANES + PRODUCT_GROUP * term]

# Each pass leaves them so for the next.
.procedure clear_moments
    for.plain word, PLANES, TOTALS + MOMENTS * TOTAL_WORDS
        vmov [word], 0
    end
.endprocedure

# Adds the products of the terms that have gathered to the totals, and clears them.
.procedure add_moments
    .scalar total
    set total, TOTALS
    for row, 0, TERMS
        plane = PLANES + PRODUCT_GROUP * row
        add_products plane, plane, PRODUCT_GROUP, total, TERMS - row
        set total, total + TOTAL_WORDS * (TERMS - row)
        .for k, 0, PRODUCT_GROUP
            vmov [plane + k], 0
        .endfor
    end
.endprocedure

# Starts with a made-up pair in one PE. Its equations say that the plane faces the camera, give or take 45 degrees at
# a focal length of ONE, and matter only where the true pairs cannot tell.
.procedure start_with_prior
    firmness = max(min(lw(deviation) << 2 * lw(zoom) >> 4, 32767), 1)
    .for axis, 0, 2
        pull = max(min(-product(lw(deviation), lw(tilt + 4 * axis)), 32767), -32767)
        vcmp id, 0
        vmov.eq term_of(0, SQUARE + 2 * axis), firmness
        vmov.eq term_of(0, RESIDUAL + axis), pull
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

# `error` is how far a pair's place in the frame is from the model's, times `depth`. That is 8 or less near the horizon.
.macro find_error u_error, v_error, depth, batch
    .vector at(PLACES), w(2)
    .for word, 0, PLACES
        vsub at(word), [batch + word], origin_at(word)
    .endfor
    apply_row w, 2, at
    .for axis, 0, 2
        .vector predicted(2)
        apply_row predicted, axis, at
        vmul.u acc, w(0), at(pair.frame_x + axis)
        vmac.u acc, predicted(0), -ONE
        vmcc acc, w(1), at(pair.frame_x + axis)
        vmac.m.s axis == 0 ? u_error : v_error, predicted(1), -ONE
    .endfor
    vmov depth, w(1)
.endmacro

# Gives LANES batches their residuals in fine units, and the roots of Geman and McClure's weights, / 32768. `gain` is 65536
# over the residual whose weight is a quarter.
.macro find_weights u_residual, v_residual, depth, weight, batches, gain
    .vector top(LANES), bottom(LANES), inverse(LANES)
    .for lane, 0, LANES
        find_error u_residual(lane), v_residual(lane), depth(lane), [batches + lane * pair.WORDS]
        vmov top(lane), 16
    .endfor
    divide inverse, top, depth, LANES
    .for lane, 0, LANES
        .vector scaled(2)
        .for axis, 0, 2
            residual = axis == 0 ? u_residual(lane) : v_residual(lane)
            vmul.m.s.cu residual, residual, inverse(lane)
            vmul.m.s scaled(axis), residual, gain
        .endfor
        vmov top(lane), 256
        vmul acc, 256, 256
        vmac acc, scaled(0), scaled(0)
        vmac.m.s bottom(lane), scaled(1), scaled(1)
    .endfor
    divide weight, top, bottom, LANES
.endmacro

# Negative where a residual is within `units`.
.macro find_margin margin, u_residual, v_residual, units
    limit = FINE_UNITS * units
    vmul acc, u_residual, u_residual
    vmac acc, v_residual, v_residual
    vmac.s margin, limit, -limit
.endmacro

.macro weigh target, value, weight
    vadd.mul.r.h.cu target, value, value, weight
.endmacro

# Writes a batch's states, and its terms in `row` of the planes, and adds to the PEs' counts.
.macro write_terms row, batch, u_residual, v_residual, depth, weight, inlier_count, rival_count
    .vector at(2), place(2), extent(2), side, near, far, gap, is_match, difference, height
    find_margin near, u_residual, v_residual, lw(tolerance)
    find_margin far, u_residual, v_residual, WEIGHED * lw(tolerance)
    vsub difference, [batch + pair.shape], lw(origin_shape)
    shape_gap gap, difference, INLIER_TURNS, INLIER_SIZES
    vslt is_match, [batch + pair.rank], 0
    vmul height, depth, -1
    .for axis, 0, 2
        vsub at(axis), [batch + pair.frame_x + axis], origin_at(pair.frame_x + axis)
        vmul.s place(axis), at(axis), 1 << lw(zoom)
        vabsd.s extent(axis), place(axis), 0
    .endfor
    vmul acc, at(0), lw(half)
    vmac acc, at(1), lw(half + 4)
    vmac.s side, -1, lw(half + 8)

    vcmp gap, 256                           # a pair that has failed the ratio test must turn and scale as the origin does
    ors [batch + pair.rank], 0
    ands [batch + pair.rank], lw(rank_limit)
    ands height, -8
    vmov.ge near, 0
    ands far, 0
    ands extent(0), 32767
    ands extent(1), 32767
    ands side, 0
    vmov.ge weight, 0
    vcmp near, 0
    vsel.ge [batch + pair.state], is_match, PAIR_INLIER
    vadd.lt inlier_count, inlier_count, 1
    vadd.ge rival_count, rival_count, is_match

    .vector u, v
    vmul.r.h.cu term_of(row, 0), 2 * 8192, weight
    weigh u:term_of(row, 1), place(0), weight
    weigh v:term_of(row, 2), place(1), weight
    vadd.mul.r.h term_of(row, SQUARE), u, u, place(0)
    vadd.mul.r.h term_of(row, SQUARE + 1), u, u, place(1)
    vadd.mul.r.h term_of(row, SQUARE + 2), v, v, place(1)
    weigh term_of(row, RESIDUAL), u_residual, weight
    weigh term_of(row, RESIDUAL + 1), v_residual, weight
.endmacro

# Marks and counts the model's inliers, and leaves the moments in `sums`.
.procedure sum_moments
    .scalar row, count(2)
    .vector inlier_count, rival_count
    call start_with_prior
    gain = 65536 // SPREAD_DEVIATIONS // lw(deviation)
    vmov inlier_count, 0
    vmov rival_count, 0
    set row, 1
    for first, 0, sought_word(object.count), LANES * PES
        .vector u(LANES), v(LANES), depth(LANES), weight(LANES)
        if.rare row > PRODUCT_GROUP - LANES
            call add_moments
            set row, 0
        end
        at = hold_batch(first)
        find_weights u, v, depth, weight, [match + at], gain
        .for lane, 0, LANES
            write_terms [row + lane], [match + at + lane * pair.WORDS], u(lane), v(lane), depth(lane), weight(lane), inlier_count, rival_count
        .endfor
        set row, row + LANES
    end
    call add_moments
    vmov sum, inlier_count
    vmov sum, rival_count
    pop count(0)
    pop count(1)
    sw count(0), inliers
    sw count(1), rivals
    sw count(0) + count(1), matches
    call collect_totals(TOTALS, sums, MOMENTS)
.endprocedure
