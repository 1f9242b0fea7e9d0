# Iterates on the shifts, and judges whether the frames bear them out.

PATIENCE = 8                                # iterations, after which a search that fails and makes no headway ends
LEAST_COVERAGE = real(0.25)

.data
.align 4
given_noise:        .word 0
last_doubt:         .word 0
.text

.procedure copy_shifts(scalar target, source)
    for.plain word, 0, VECTOR_BYTES * lw(frame_count), 4
        sw lw(source + word), target + word
    end
.endprocedure

# The frames differ by one pattern, and by no second that stands out from rounding or from the noise.
.procedure has_one_pattern -> scalar answer
    set answer, lw(weaker) < times(lw(patterns), real(0.05))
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

# Whether the fit explains the frames.
.procedure judge_fit(scalar most_noise, most_print) -> scalar verdict
    sw stray_frame(), stray
    if lw(stray) != 0
        set verdict, STRAY_FRAME
    elif times(trace(fit_noise), lw(noise)) > most_noise
        set verdict, NO_FRINGES
    elif lw(print) > real(0.6) and times(lw(print), lw(doubt)) > most_print
        set verdict, NO_FRINGES
    else
        set verdict, GOOD
    end
.endprocedure

# Whether the frames also fix the shifts.
.procedure judge_shifts -> scalar verdict
    if has_one_pattern() or lw(coverage) < LEAST_COVERAGE
        set verdict, TOO_FEW_SHIFTS
        return
    end
    set verdict, judge_fit(times(lw(coverage), real(0.12)), real(0.005))
    cube = times(times(lw(coverage), lw(coverage)), lw(coverage))
    if verdict == GOOD and lw(doubt) > times(cube, real(0.16))
        set verdict, UNCERTAIN
    end
.endprocedure

# The square of the furthest that one of `shifts` lies from its counterpart.
.procedure distance_to(scalar others) -> scalar most
    set most, 0
    for offset, 0, VECTOR_BYTES * lw(frame_count), VECTOR_BYTES
        .scalar gap(2)
        load_vector gap, shifts + offset
        call gap, subtracted(gap, x_at(others + offset), y_at(others + offset))
        set most, max(most, dot(gap, gap))
    end
.endprocedure

# Turns `next_shifts` so that the first is where it started.
.procedure anchor_shifts
    .scalar turn(2), shift(2)
    load_vector turn, starting_shifts
    call turn, multiplied(turn, x_at(next_shifts), negated(y_at(next_shifts)))
    for offset, 0, VECTOR_BYTES * lw(frame_count), VECTOR_BYTES
        load_vector shift, next_shifts + offset
        call shift, multiplied(shift, turn)
        store_vector shift, next_shifts + offset
    end
.endprocedure

# Given shifts are searched from too, as a check: they stand unless they do not fit, or the frames clearly show others.
.procedure search -> scalar verdict
    .scalar has_settled
    do
        if not weigh_frames()
            set verdict, TOO_FEW_SHIFTS
            if lw(are_given) and lw(iterations) != 0
                set verdict, GOOD
            end
            return
        end
        call sum_products
        if sum_of(feature_sum(B, B)) == 0
            set verdict, NO_FRINGES
            return
        end
        call weigh_evidence
        sw lw(iterations) + 1, iterations

        if lw(iterations) == 1 and not lw(are_given)
            call whiten_shifts
        else
            call correct_shifts
        end
        if lw(iterations) == 1 and lw(are_given)
            sw lw(noise), given_noise
            if lw(coverage) < LEAST_COVERAGE
                sw $zero, print
            end
            set verdict, judge_fit(real(0.18), real(0.12))
            if verdict != GOOD or lw(coverage) < LEAST_COVERAGE
                return
            end
        end
        call anchor_shifts
        set has_settled, distance_to(next_shifts) <= lw(squared_tolerance)
        set has_settled, has_settled & (lw(iterations) + lw(are_given) > 1)
        call copy_shifts(shifts, next_shifts)

        set verdict, judge_shifts()
        if has_settled
            exit
        elif verdict != GOOD and lw(iterations) >= PATIENCE and lw(doubt) > times(lw(last_doubt), real(0.95))
            exit
        end
        sw lw(doubt), last_doubt
        set verdict, UNCONVERGED
    until lw(iterations) >= lw(iteration_limit)

    if lw(are_given)
        if verdict != GOOD or times(lw(noise), real(4)) >= lw(given_noise)
            set verdict, GOOD
        elif distance_to(starting_shifts) > plus(times(lw(doubt), real(10)), real(0.04))
            set verdict, OTHER_SHIFTS
        end
    end
.endprocedure
