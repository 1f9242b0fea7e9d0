# From the shifts to the weights of a fit, and from the fit's sums to better shifts. golden/stages.hpp says what each
# number is.

.include "algebra.s"

# The correction's system has four columns of the identity, then the right side, then the five unknowns.
TERMS = 4
RIGHT_SIDE = 4
UNKNOWNS = 5
SYSTEM_END = 10

.data
.align 4
# The fit
share:              .word 0
mean_shift:         .space VECTOR_BYTES
centred:            .space VECTOR_BYTES * MAX_FRAMES
fit_noise:          .space SYMMETRIC_BYTES

# The evidence
fringes:            .space SYMMETRIC_BYTES
features:           .space ORDER * ROW_BYTES
places:             .space VECTOR_BYTES * MAX_FRAMES
misfits:            .space 4 * MAX_FRAMES
misfit:             .word 0
noise:              .word 0
spread:             .word 0
patterns:           .word 0
coverage:           .word 0
weaker:             .word 0

# The step
next_shifts:        .space VECTOR_BYTES * MAX_FRAMES
doubt:              .word 0
print:              .word 0

scatter:            .space SYMMETRIC_BYTES
inverse:            .space SYMMETRIC_BYTES
prints:             .space VECTOR_BYTES * TERMS
ellipse_row:        .space 4 * (SYSTEM_END - RIGHT_SIDE)
system:             .space SYSTEM_END * ROW_BYTES
.text

.function feature(i, j) = lw(features + cell(i, j))
.function all_vectors() = VECTOR_BYTES * lw(frame_count)

# Fails if the shifts are too few to fit a pixel.
.procedure weigh_frames -> scalar succeeds
    .scalar mean(2), shift(2), bound, lost
    set mean(0), 0
    set mean(1), 0
    for offset, 0, all_vectors(), VECTOR_BYTES
        call mean, added(mean, x_at(shifts + offset), y_at(shifts + offset))
    end
    sw reciprocal(to_real(lw(frame_count))), share
    call mean, scaled(mean, lw(share))
    store_vector mean, mean_shift
    call clear_bytes(scatter, SYMMETRIC_BYTES)
    for offset, 0, all_vectors(), VECTOR_BYTES
        call shift, subtracted(x_at(shifts + offset), y_at(shifts + offset), mean)
        store_vector shift, centred + offset
        call add_square(scatter, shift)
    end
    set succeeds, determinant(scatter) > plus(times(trace(scatter), real(1e-3)), real(1e-9))
    if not succeeds
        return
    end
    call invert(fit_noise, scatter)

    # No weight is longer than the root of the trace, and each must be under 2.
    set bound, real(3.9)
    set lost, 0
    while trace(fit_noise) > bound
        set bound, times(bound, real(4))
        set lost, lost + 1
    end
    sw lost, lost_bits
    for offset, 0, all_vectors(), VECTOR_BYTES
        call shift, applied(fit_noise, x_at(centred + offset), y_at(centred + offset))
        call shift, scaled(shift, halved(real(65536), lw(lost_bits)))
        sw to_whole(shift(0)), weights + offset
        sw to_whole(shift(1)), weights + offset + 4
    end
    call mean, scaled(x_at(mean_shift), y_at(mean_shift), real(-65536))
    sw to_whole(mean(0)), mean_weights
    sw to_whole(mean(1)), mean_weights + 4
.endprocedure

# The smaller eigenvalue of the covariance of A and B, each in units of its own noise.
.procedure measure_spread
    .scalar weight(2)
    call weight, applied(fit_noise, x_at(mean_shift), y_at(mean_shift))
    per_a = reciprocal(plus(dot(x_at(mean_shift), y_at(mean_shift), weight), lw(share)))
    per_b = reciprocal(times(trace(fit_noise), real(0.5)))
    a = times(feature(A, A), per_a)
    b = times(feature(B, B), per_b)
    gap = minus(a, b)
    between = dot(gap, times(feature(A, B), per_a), gap, times(times(feature(A, B), per_b), real(4)))
    sw max(0, times(minus(plus(a, b), root(between)), real(0.5))), spread
.endprocedure

.procedure weigh_features(scalar scale)
    .scalar number
    set number, feature_sum(0, 0)
    for i, 0, ORDER
        for j, i, ORDER
            sw times(sum_of(number), scale), features + cell(i, j)
            set number, number + 1
        end
    end
    sw plus(feature(P, P), real(1e-6)), fringes
    sw feature(P, Q), fringes + 4
    sw plus(feature(Q, Q), real(1e-6)), fringes + 8
    common = dot(feature(P, ONE), feature(Q, ONE), feature(P, ONE), feature(Q, ONE))
    sw minus(real(1), times(common, reciprocal(times(feature(B, ONE), feature(B, ONE))))), coverage

    # A little more on the diagonal outweighs rounding, and slow changes that these pixels cannot tell apart.
    sw times(feature(A, A), real(1 + pow(2, -19))), features + cell(A, A)
    for n, X, ORDER
        add_to features + cell(n, n), times(feature(ONE, ONE), real(4e-6))
    end
    call eliminate(features, ONE, ORDER - 1)
.endprocedure

# `scale` is for the products of a deviation and a feature.
.procedure weigh_frame(scalar frame, scale)
    .scalar products(2), residue(2), place(2)
    offset = VECTOR_BYTES * frame
    call products, scaled(sum_of(WITH_P + frame), sum_of(WITH_Q + frame), scale)
    call residue, applied(fringes, x_at(centred + offset), y_at(centred + offset))
    call residue, subtracted(residue, products)
    call residue, subtracted(residue, products)
    change = dot(x_at(centred + offset), y_at(centred + offset), residue)
    own = plus(times(times(sum_of(WITH_ITSELF + frame), scale), halved(real(1), lw(lost_bits))), change)
    sw own, misfits + 4 * frame
    add_to misfit, own
    call place, applied(inverse, products)
    store_vector place, places + offset
    add_to patterns, dot(place, products)
    call add_square(scatter, place)
.endprocedure

.procedure weigh_evidence
    scale = reciprocal(sum_of(feature_sum(B, B)))
    call weigh_features(scale)
    call invert(inverse, fringes)
    call clear_bytes(scatter, SYMMETRIC_BYTES)
    sw $zero, misfit
    sw $zero, patterns
    for frame, 0, lw(frame_count)
        call weigh_frame(frame, times(scale, halved(real(1), lw(lost_bits))))
    end
    sw max(0, times(times(determinant(fringes), determinant(scatter)), reciprocal(lw(patterns)))), weaker
    call measure_spread
    if lw(frame_count) == 3
        sw lw(spread), noise
    else
        sw max(0, times(reciprocal(to_real(lw(frame_count) - 3)), lw(misfit))), noise
    end
.endprocedure

# A start that needs no good guess: the directions of the places, if all phases were equally common.
.procedure whiten_shifts
    stretch = root(determinant(fringes))
    for offset, 0, all_vectors(), VECTOR_BYTES
        .scalar place(2)
        load_vector place, places + offset
        call place, unit(dot(xx(fringes), xy(fringes), place), times(place(1), stretch))
        store_vector place, next_shifts + offset
    end
    sw $zero, doubt
    sw $zero, print
.endprocedure

# Starts the system. A wrong centre prints (p, q) on A, and a wrong shape prints (p2, q2) on B. True light has neither.
.procedure ask_for_plain_light
    .scalar on(2)
    call clear_bytes(system, SYSTEM_END * ROW_BYTES)
    sw plus(feature(A, A), real(1e-4)), scatter
    sw feature(A, B), scatter + 4
    sw plus(feature(B, B), real(1e-4)), scatter + 8
    call invert(inverse, scatter)

    # With uneven shifts, noise prints them too.
    least_noise = min(lw(noise), lw(spread))
    call on, applied(fit_noise, x_at(mean_shift), y_at(mean_shift))
    call on, scaled(on, least_noise)
    sw on(0), prints
    sw on(1), prints + VECTOR_BYTES
    set on(0), times(minus(xx(fit_noise), yy(fit_noise)), real(0.5))
    call on, scaled(on(0), xy(fit_noise), times(least_noise, real(-1.25)))
    sw on(0), prints + 2 * VECTOR_BYTES + 4
    sw on(1), prints + 3 * VECTOR_BYTES + 4

    for i, 0, TERMS
        pair = inverse + 4 * (i // 2)
        call on, added(feature(i, A), feature(i, B), x_at(prints + VECTOR_BYTES * i), y_at(prints + VECTOR_BYTES * i))
        sw negated(dot(x_at(pair), y_at(pair), on)), system + cell(RIGHT_SIDE, UNKNOWNS + i)
        for j, i, TERMS
            sw times(feature(i, j), lw(pair + 4 * (j // 2))), system + cell(UNKNOWNS + i, UNKNOWNS + j)
        end
        add_to system + cell(UNKNOWNS + i, UNKNOWNS + i), real(0.25)
        sw real(1), system + cell(i, UNKNOWNS + i)
    end
.endprocedure

# The places must lie on the ellipse. Five different ones settle it, whatever the light.
.procedure ask_for_an_ellipse
    weight = reciprocal(plus(times(lw(noise), real(0.3)), real(1e-4)))
    for offset, 0, all_vectors(), VECTOR_BYTES
        .scalar place(2)
        call place, added(x_at(places + offset), y_at(places + offset), x_at(mean_shift), y_at(mean_shift))
        sw times(plus(dot(place, place), real(-1)), real(0.5)), ellipse_row
        store_vector place, ellipse_row + 4
        call place, multiplied(place, place)
        store_vector place, ellipse_row + 12
        sw real(1), ellipse_row + 20
        for i, 0, SYSTEM_END - RIGHT_SIDE
            weighted = times(lw(ellipse_row + 4 * i), weight)
            for j, i, SYSTEM_END - RIGHT_SIDE
                add_to system + cell(RIGHT_SIDE, RIGHT_SIDE) + cell(i, j), times(weighted, lw(ellipse_row + 4 * j))
            end
        end
    end
.endprocedure

# The places lie on an ellipse. One step of Gauss and Newton finds it, and maps it onto the unit circle.
.procedure correct_shifts
    .scalar centre(2), shape(2)
    .function answer(i) = lw(system + cell(i, RIGHT_SIDE))
    call ask_for_plain_light
    call eliminate(system, UNKNOWNS, SYSTEM_END - 1)
    sw negated(answer(RIGHT_SIDE)), print
    call ask_for_plain_light
    call ask_for_an_ellipse
    call eliminate(system, UNKNOWNS, SYSTEM_END - 1)

    sw $zero, doubt
    for i, 0, TERMS
        add_to doubt, negated(lw(system + cell(i, i)))
    end
    sw max(0, lw(doubt)), doubt
    # The step is cut to a length of 0.4, and its sign is put right.
    length = plus(dot(answer(0), answer(1), answer(0), answer(1)), dot(answer(2), answer(3), answer(2), answer(3)))
    damping = negated(reciprocal(root(plus(times(length, real(6.25)), real(1)))))
    call centre, scaled(answer(0), answer(1), damping)
    call shape, scaled(answer(2), answer(3), damping)
    for offset, 0, all_vectors(), VECTOR_BYTES
        .scalar place(2), bulge(2)
        call place, added(x_at(places + offset), y_at(places + offset), x_at(mean_shift), y_at(mean_shift))
        call place, subtracted(place, centre)
        call bulge, multiplied(shape, place(0), negated(place(1)))
        call place, subtracted(place, bulge)
        call place, unit(place)
        store_vector place, next_shifts + offset
    end
.endprocedure
