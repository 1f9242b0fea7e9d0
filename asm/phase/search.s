# Iterates on the shifts, and judges whether the frames bear them out.

PATIENCE = 8                                # iterations, after which a search that fails and makes no headway ends
LEAST_COVERAGE = real(0.25)
MOST_NOISE = real(0.12)                     # twice the variance of the phase

.function is_at_guess() = lw(iterations) + lw(are_given) < 2

.procedure copy_shifts(scalar target, source)
    for.plain word, 0, all_vectors(), 4
        sw lw(source + word), target + word
    end
.endprocedure

# The frames differ by one pattern, and by no second that stands out from rounding, or has both this share and more
# than noise would give it.
.procedure has_one_pattern(scalar least_share) -> scalar answer
    set answer, lw(weaker) < times(lw(patterns), least_share)
    set answer, answer & (lw(weaker) < times(lw(noise), real(5)))
    set answer, answer | (lw(weaker) < times(lw(patterns), real(4e-4)))
.endprocedure

# From 1, a frame whose misfit is over 0.25 B, and 2.5 times that of the others; or 0.
.procedure stray_frame -> scalar found
    .scalar worst
    set found, 0
    if lw(frame_count) < 5
        return
    end
    set worst, real(0.0625)
    if lw(frame_count) < 8
        set worst, real(0.4)
    end
    for frame, 0, lw(frame_count)
        .scalar shift(2), weight(2)
        load_vector shift, centred + VECTOR_BYTES * frame
        call weight, applied(fit_noise, shift)
        followed = dot(shift, weight)
        freedom = minus(minus(real(1.01), lw(share)), followed)
        own = times(reciprocal(freedom), lw(misfits + 4 * frame))
        if own > worst
            set worst, own
            set found, frame + 1
        end
    end
    if times(worst, to_real(lw(frame_count) - 4)) <= times(minus(lw(misfit), worst), real(6.25))
        set found, 0
    end
.endprocedure

# Out: `scatter`, the covariance of (p, q) less the slow changes. Gives about its smaller eigenvalue.
.procedure measure_swing -> scalar least
    sw plus(feature(P, P), real(1e-6)), scatter
    sw feature(P, Q), scatter + 4
    sw plus(feature(Q, Q), real(1e-6)), scatter + 8
    set least, max(0, times(determinant(scatter), reciprocal(trace(scatter))))
.endprocedure

# From 1, a frame that varies far less than fringes do at any shift, as a black one does; or 0.
.procedure blank_frame -> scalar found
    bound = times(measure_swing(), real(0.3))
    for frame, 0, 3
        .scalar shift(2), pull(2)
        load_vector shift, centred + VECTOR_BYTES * frame
        call shift, added(shift, x_at(mean_shift), y_at(mean_shift))
        call pull, applied(scatter, shift)
        call pull, added(pull, feature(P, A), feature(Q, A))
        call pull, added(pull, feature(P, A), feature(Q, A))
        variance = plus(dot(shift, pull), feature(A, A))
        set found, frame + 1
        if plus(variance, real(1e-4)) < bound
            return
        end
    end
    set found, 0
.endprocedure

# A frame that is too bright or too dark moves the circle of (p, q) off its centre, so that B follows the phase.
.procedure is_off_centre -> scalar answer
    .scalar pull(2)
    set answer, measure_swing() > real(0.06)
    call invert(inverse, scatter)
    call pull, applied(inverse, feature(P, B), feature(Q, B))
    set answer, answer & (dot(feature(P, B), feature(Q, B), pull) > real(0.022))
.endprocedure

# Whether the fit explains the frames. Three leave no misfit, so there the look of the light must stand in for it.
.procedure judge_fit(scalar most_noise, most_print) -> scalar verdict
    is_exact = lw(frame_count) == 3
    if is_exact
        sw blank_frame(), stray
        set most_noise, times(most_noise, real(0.83))
    else
        sw stray_frame(), stray
    end
    if lw(stray) != 0
        set verdict, STRAY_FRAME
        return
    end
    own_noise = times(trace(fit_noise), lw(noise))
    if not lw(are_given) or lw(iterations) == 1
        sw own_noise, phase_noise
    end
    if own_noise > most_noise
        set verdict, NO_FRINGES
    elif is_exact and is_off_centre()
        set verdict, FLICKER
    elif lw(print) > real(0.6) and times(lw(print), lw(doubt)) > most_print
        set verdict, NO_FRINGES
    else
        set verdict, GOOD
    end
.endprocedure

# Whether the frames also fix the shifts.
.procedure judge_shifts -> scalar verdict
    if has_one_pattern(real(0.05)) or lw(coverage) < LEAST_COVERAGE
        set verdict, TOO_FEW_SHIFTS
        return
    end
    set verdict, judge_fit(times(lw(coverage), MOST_NOISE), real(0.005))
    cube = times(times(lw(coverage), lw(coverage)), lw(coverage))
    if verdict == GOOD and lw(doubt) > times(cube, real(0.16))
        set verdict, UNCERTAIN
    end
.endprocedure

# The square of the furthest that one of `shifts` lies from its counterpart.
.procedure distance_to(scalar others) -> scalar most
    set most, 0
    for offset, 0, all_vectors(), VECTOR_BYTES
        .scalar gap(2)
        load_vector gap, shifts + offset
        call gap, subtracted(gap, x_at(others + offset), y_at(others + offset))
        set most, max(most, dot(gap, gap))
    end
.endprocedure

# One pass over the pixels, and the step that it suggests.
.procedure try_shifts -> scalar verdict
    set verdict, TOO_FEW_SHIFTS
    if not weigh_frames()
        return
    end
    call sum_products
    set verdict, NO_FRINGES
    if sum_of(feature_sum(B, B)) == 0
        return
    end
    call weigh_evidence
    sw lw(iterations) + 1, iterations
    if is_at_guess()
        call whiten_shifts
    else
        call correct_shifts
    end
    set verdict, GOOD
.endprocedure

# Keeps the first shift where it started.
.procedure take_step -> scalar has_settled
    .scalar turn(2), shift(2)
    load_vector turn, starting_shifts
    call turn, multiplied(turn, x_at(next_shifts), negated(y_at(next_shifts)))
    for offset, 0, all_vectors(), VECTOR_BYTES
        load_vector shift, next_shifts + offset
        call shift, multiplied(shift, turn)
        store_vector shift, next_shifts + offset
    end
    set has_settled, 0
    if not is_at_guess()
        set has_settled, distance_to(next_shifts) <= lw(squared_tolerance)
    end
    call copy_shifts(shifts, next_shifts)
.endprocedure

.procedure iterate -> scalar verdict
    .scalar last_doubt
    set last_doubt, 0
    do
        has_settled = take_step()
        set verdict, judge_shifts()
        is_stuck = (lw(iterations) >= PATIENCE) & (times(last_doubt, real(0.95)) < lw(doubt))
        if has_settled or is_stuck and verdict != GOOD
            return
        elif lw(iterations) >= lw(iteration_limit)
            set verdict, UNCONVERGED
            return
        end
        set last_doubt, lw(doubt)
        set verdict, try_shifts()
    until verdict != GOOD
.endprocedure

.procedure find_shifts -> scalar verdict
    set verdict, try_shifts()
    if verdict == GOOD
        set verdict, iterate()
    end
.endprocedure

# Given shifts stand unless they do not fit, or a search from them clearly finds better ones.
.procedure check_shifts -> scalar verdict
    set verdict, try_shifts()
    if verdict != GOOD
        return
    end
    is_flat = lw(coverage) < LEAST_COVERAGE
    if is_flat
        sw $zero, print
    end
    set verdict, judge_fit(MOST_NOISE, real(0.12))
    if verdict != GOOD
        return
    elif is_flat
        if lw(is_faint) and has_one_pattern(real(1))
            set verdict, FLICKER
        end
        return
    end

    given_noise = lw(noise)
    if iterate() == GOOD and times(lw(noise), real(4)) < given_noise
        if distance_to(starting_shifts) > plus(times(lw(doubt), real(10)), real(0.04))
            set verdict, OTHER_SHIFTS
        end
    end
.endprocedure
