# RANSAC, with a trial in each PE. A trial's sample depends only on the seed and its number.

.include "distinct.s"
.include "hypothesis.s"

MIXING_FACTOR = 40503
EXPECTED_CLEAN_SAMPLES = 8                  # then all are missed once in 3,000 frames

.macro draw_sample first, count
    .vector trial, random
    vadd trial, id, first
    vmov random, lw(seed)
    for.plain match, SAMPLE, SAMPLE + PLACES * SAMPLE_MATCHES, PLACES
        .vector low, high, pick
        vadd.u.mul low, random, trial, MIXING_FACTOR
        vmac.h high, v0, 0
        vxor random, low, high
        vmul.u.h pick, random, count
        vmul pick, pick, PLACES
        .for word, 0, PLACES
            vmov [match + word], [CHOSEN + word + pick]
        .endfor
    end
.endmacro

# Sets L where the errors in u w and v w, which are / 256, are within the tolerance.
.macro test_errors error, weight, tolerance
    .vector limit, margin
    vmul.m.s limit, weight, tolerance
    vmul acc, error(0), error(0)
    vmac acc, error(1), error(1)
    vsub.mac.s margin, v0, limit, limit
    vcmp margin, 0
.endmacro

.macro count_support support, count
    .vector term(TERMS), from(PLACES)
    .scalar match
    .for k, 0, TERMS
        .if k != U1 and k != V1
            vmov term(k), [HYPOTHESIS + k]
        .endif
    .endfor
    .for word, 0, PLACES
        vmov from(word), [SAMPLE + word]
    .endfor
    reach = lw(tolerance)
    vmov support, 0
    set match, CHOSEN
    repeat.plain count, 1
        .vector weight, error(2)
        vsub.mul acc, [match + pair.object_x], from(pair.object_x), term(WX)
        vsub.mac acc, [match + pair.object_y], from(pair.object_y), term(WY)
        vmcc.s weight, term(W1), 1
        .for axis, 0, 2
            vsub.mul acc, [match + pair.object_x], from(pair.object_x), term(UX + 3 * axis)
            vsub.mac acc, [match + pair.object_y], from(pair.object_y), term(UY + 3 * axis)
            vsub.mac.m.s error(axis), from(pair.frame_x + axis), [match + pair.frame_x + axis], weight
        .endfor
        test_errors error, weight, reach
        vadd.lt support, support, 1
        set match, match + PLACES
    end
.endmacro

# Makes the first trial of the highest support, if that is above `best`, the result's model and origin.
.macro keep_best best, support
    .assert origin == model + 4 * TERMS, "the origin is copied with the model"
    while 1
        .scalar pe, target
        vcmp support, best
        vfirst.gt
        pop pe
        if pe < 0
            exit
        end
        vcmp id, pe
        vmov.eq sum, support
        pop best
        set target, model
        for.plain word, HYPOTHESIS, SAMPLE + PLACES
            .scalar value
            vmov.eq sum, [word]
            pop value
            sw value << 16, 0(target)
            set target, target + 4
        end
    end
.endmacro

# Tries samples of the `count` chosen matches, in rounds, until the best one's share of them makes a better one unlikely.
.procedure best_hypothesis(scalar count)
    .scalar best, done
    if count < MIN_INLIERS
        halt
    end
    set best, MIN_INLIERS - 1
    set done, 0
    do
        do
            .vector support
            draw_sample done, count
            call fit_sample
            count_support support, count
            keep_best best, support
            set done, done + PES
        until done % ROUND_TRIALS == 0
        share = (best << 8) // count
        square = share * share >> 8
    until square * square * done >= EXPECTED_CLEAN_SAMPLES << 16 or done >= lw(max_trials)
    sw done, trials
    if best < MIN_INLIERS
        halt
    end
.endprocedure
