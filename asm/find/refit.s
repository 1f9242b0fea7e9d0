# Reweighted least squares on all pairs, until the model settles.

.include "solve.s"

MAX_PASSES = 8
WHOLE_WEIGHT = 1 << 26                      # what a pair that fits exactly adds to the first cell
USUAL_DEVIATION = 26                        # 0.2 pixels, in fine ones / 16
SHARED_BITS = 5                             # pairs share part of their errors, so more than 2^5 of them gain little
MANY_INLIERS = 128

# Deviations are in fine units, so these are 3/4, 1/4 and 3/16 of the tolerance.
.function widest_deviation() = 6 * lw(tolerance)
.function wide_deviation() = 2 * lw(tolerance)
.function narrow_deviation() = 3 * lw(tolerance) >> 1

whole_model = SOLVE_END
best_model = whole_model + 36
middle = best_model + 36
REFIT_END = middle + 8

# From the residuals that are left. Two more pairs with the usual ones steady it.
.procedure estimate_deviation
    whole = WHOLE_WEIGHT >> lw(sum_shift)
    usual = USUAL_DEVIATION << lw(frame_shift) >> 4
    freedom = max(lw(cell(0, 0)) - (lw(motion) >> 1) * whole, 0) + 2 * whole
    rest = max(min(lw(cell(LAST, LAST)), 1 << 30), 0) + (4 * usual * usual >> lw(sum_shift))
    own = 2 * min(quotient(rest, freedom), 1 << 24)
    sw product(own, 4 * (whole + (lw(cell(0, 0)) >> SHARED_BITS))), variance
    sw max(min(whole_root(own), widest_deviation()), 1), deviation
.endprocedure

# Until a step is small beside the error that remains, and the deviation has stopped falling.
.procedure settle
    for pass, 0, MAX_PASSES
        before = lw(deviation)
        call improve
        call estimate_deviation
        gained = lw(squares) - lw(cell(LAST, LAST))
        if pass > 0 and gained <= lw(variance) >> 5 and 4 * lw(deviation) >= 3 * before
            return
        end
    end
.endprocedure

.macro take_both_halves
    sw $zero, half
    sw $zero, half + 4
    sw 1, half + 8
.endmacro

# About how many pairs lie close to the model, times 64.
.procedure close_pairs -> scalar count
    sw narrow_deviation(), deviation
    take_both_halves
    call improve
    set count, lw(cell(0, 0)) >> (20 - lw(sum_shift))
.endprocedure

# Wide residuals may be those of a compromise between two surfaces. Then one half of the inliers, left or right, upper
# or lower, gives a model that clearly more pairs lie close to.
.procedure try_halves
    .scalar most
    call copy_words(whole_model, model, 9)
    call copy_words(best_model, model, 9)
    wide = lw(deviation)
    .for axis, 0, 2
        sw lw(cell(0, 1 + axis)) >> (11 + lw(normal_zoom)), middle + 4 * axis
    .endfor
    set most, close_pairs() * 9 >> 3
    for turn, 0, 4
        sign = 1 - 2 * (turn & 1)
        axis = 2 * (turn & 2)
        call copy_words(model, whole_model, 9)
        sw wide, deviation
        sw sign, half(axis)
        sw sign * lw(middle + axis), half + 8
        call improve
        close = close_pairs()
        if close > most
            set most, close
            call copy_words(best_model, model, 9)
        end
    end
    call copy_words(model, best_model, 9)
.endprocedure

.procedure refit
    stage refit
    call load_part(0)
    call clear_moments
    sw $zero, zoom
    sw $zero, tilt
    sw $zero, tilt + 4
    sw widest_deviation(), deviation
    take_both_halves
    if lw(motion) == MOTION_SIMILARITY      # which rounding may have spoilt
        sw -lw(model + 12), model + 4
    end
    call normalise_model
    call settle
    if lw(inliers) >= MANY_INLIERS and lw(deviation) > wide_deviation()
        call try_halves
        call settle
    end
.endprocedure
