# RANSAC, with a trial in each PE. A trial's sample depends only on the seed and its number.

.include "fractions.s"
.include "hypothesis.s"

MIXING_FACTOR = 40503
LEAST_SCORE = 4 * PERFECT
ENOUGH_TRIALS = 4                           # over the square of the best score's share

# Gives the first word of a chosen pair, from CHOSEN on.
.macro draw pick, random, trial, count
    .vector low, high
    vadd.u.mul low, random, trial, MIXING_FACTOR
    vmac.h high, v0, 0
    vxor random, low, high
    vmul.u.h pick, random, count
    vmul pick, pick, CHOSEN_WORDS
.endmacro

# Makes the first trial of the highest score, if that is above `best`, the result's model and origin.
.macro keep_best best, score, term, first
    while 1
        .scalar pe, value
        vcmp.u score, best
        vfirst.gt
        pop pe
        if pe < 0
            exit
        end
        vcmp id, pe
        vmov.u.eq sum, score
        .for k, 0, W + 1
            vmov.eq sum, term(k)
        .endfor
        .for word, 0, CHOSEN_WORDS
            vmov.eq sum, first(word)
        .endfor
        pop best
        .for k, 0, W + 1
            pop value
            sw value, model + 4 * (k == W ? 8 : k + k // 2)
        .endfor
        .for word, 0, CHOSEN_WORDS
            pop value
            sw value, word < PLACES ? origin + 4 * word : origin_shape
        .endfor
    end
.endmacro

origin_shape = scratch

# Tries samples of the `count` chosen pairs, in rounds, until the best one's score makes a better one unlikely.
.procedure best_hypothesis(scalar count) -> scalar is_found
    .scalar best
    set is_found, 0
    if count < MIN_INLIERS
        return
    end
    call prepare_trials(count)
    set best, LEAST_SCORE
    do
        do
            .vector trial, random, pick, start, first(CHOSEN_WORDS), partner(2), p(PLACES), q(PLACES), term(W + 1), score
            vadd trial, id, lw(trials)
            vmov random, lw(seed)
            draw pick, random, trial, count
            draw start, random, trial, count
            .for word, 0, CHOSEN_WORDS
                vmov first(word), [CHOSEN + word + pick]
            .endfor
            call partner, find_partners(first, start, count)
            load_offsets p, first, [CHOSEN + partner(0)]
            load_offsets q, first, [CHOSEN + partner(1)]
            vsub start, partner(1), start
            call term, fit_sample(p, q)
            vcmp start, 0
            vmov.lt term(W), 0
            call score, score_of(term, first(0), first(1), first(2), first(3), count)
            vcmp id, ROUND_TRIALS
            vmov.ge score, 0
            keep_best best, score, term, first
            sw lw(trials) + min(PES, ROUND_TRIALS), trials
        until lw(trials) % ROUND_TRIALS == 0
        set is_found, best > LEAST_SCORE
        share = best // count
    until is_found and share * share * lw(trials) >= ENOUGH_TRIALS << 16 or lw(trials) >= lw(max_trials)
.endprocedure
