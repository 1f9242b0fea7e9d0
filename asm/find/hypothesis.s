# In each PE, an affine map through three of the chosen pairs, and its score.

.include "lib/pe_math.inc"
.include "distinct.s"

CANDIDATES = 64                             # for a trial's partners
PARTNER_TURNS = 8
PARTNER_SIZES = 16
PARTNER_SLACK = 49152                       # of its distance, / 65536
PERFECT = 255                               # the score of a pair that fits exactly

# Local memory. The chosen pairs' first CANDIDATES stand again behind the last.
COSINES = 0
SHRINKINGS = 32
.assert CHOSEN + (BUCKETS + CANDIDATES) * CHOSEN_WORDS <= LOCAL_WORDS, "finding needs more local memory"

# u w = ux x + uy y and v w = vx x + vy y, with 14 bits for the largest term.
UX = 0
UY = 1
VX = 2
VY = 3
W = 4

.procedure prepare_trials(scalar count)
    .region first, CHOSEN
    behind = count * CHOSEN_WORDS
    .region again, [behind + CHOSEN]
    .for step, 0, 32
        vmov [COSINES + step], round(32767 * cos(step * PI / 16))
        vmov [SHRINKINGS + step], round(32767 * pow(2, -step / 4))
    .endfor
    for.plain word, 0, min(count, CANDIDATES) * CHOSEN_WORDS
        vmov [again + word], [first + word]
    end
.endprocedure

# The offsets of the pair at local address `address` from `first`.
.macro load_offsets at, first, address
    .for word, 0, PLACES
        vsub.mul at(word), first(word), [address + word], -1
    .endfor
.endmacro

.macro shrinking factor, step, sign
    .vector entry
    vmul entry, step, sign
    vmax entry, entry, 0
    vmin entry, entry, 31
    vmov factor, [SHRINKINGS + entry]
.endmacro

# The last two of some pairs, from `start` on, that lie about where the first one's own turn and scale would put them.
# Gives their words from CHOSEN on. The second is below `start` if there are not two.
.procedure find_partners(vector first(CHOSEN_WORDS), start, scalar count) -> vector partner(2)
    .vector turn, size, in_object, in_frame, slack, axis(2)
    vmul.u.r.h turn, first(pair.shape), 32
    vmul size, first(pair.shape), 256
    vsra size, size, 9
    shrinking in_object, size, -1
    shrinking in_frame, size, 1
    vmul.h slack, in_frame, PARTNER_SLACK
    .for k, 0, 2
        .vector step, cosine
        vsub step, turn, 8 * k
        vand step, step, 31
        vmov cosine, [COSINES + step]
        vadd.mul.h axis(k), cosine, cosine, in_object
        vsub partner(k), start, 1
    .endfor
    for.compact word, 0, min(count, CANDIDATES) * CHOSEN_WORDS, CHOSEN_WORDS
        .vector at(PLACES), error(2), allowed(2), margin, difference, gap
        load_offsets at, first, [word + CHOSEN + start]
        vsub.mul difference, first(pair.shape), [word + CHOSEN + pair.shape + start], -1
        vmul acc, at(pair.object_x), axis(0)
        vsub.mac acc, v0, at(pair.object_y), axis(1)
        vsub.mac.h.s error(0), v0, at(pair.frame_x), in_frame
        vmul acc, at(pair.object_x), axis(1)
        vmac acc, at(pair.object_y), axis(0)
        vsub.mac.h.s error(1), v0, at(pair.frame_y), in_frame
        .for k, 0, 2
            vmul.h allowed(k), at(pair.frame_x + k), slack
        .endfor
        shape_gap gap, difference, PARTNER_TURNS, PARTNER_SIZES
        vmul acc, error(0), error(0)
        vmac acc, error(1), error(1)
        vsub.mac acc, v0, allowed(0), allowed(0)
        vsub.mac.s margin, v0, allowed(1), allowed(1)
        vcmp margin, 0
        ands gap, 256
        vmov.lt partner(1), partner(0)
        vadd.lt partner(0), start, word
    end
.endprocedure

# low, high = a b - c d.
.macro cross low, high, a, b, c, d
    vmul acc, a, b
    vsub.mac low, v0, c, d
    vmac.h high, v0, 0
.endmacro

# The term W is 0 for a mirror's image.
.procedure fit_sample(vector p(PLACES), q(PLACES)) -> vector term(W + 1)
    .vector high(W + 1), scale, peak, turning
    if lw(motion) == MOTION_SIMILARITY
        .for x, 0, 2
            vmul q(2 * x), p(2 * x + 1), -1
            vmov q(2 * x + 1), p(2 * x)
        .endfor
    end
    .for axis, 0, 2
        cross term(UX + 2 * axis), high(UX + 2 * axis), p(2 + axis), q(1), q(2 + axis), p(1)
        cross term(UY + 2 * axis), high(UY + 2 * axis), q(2 + axis), p(0), p(2 + axis), q(0)
    .endfor
    cross term(W), high(W), p(0), q(1), p(1), q(0)
    vmul acc, p(2), q(3)
    vsub.mac.s turning, v0, p(3), q(2)

    vmov scale, 1
    vcmp high(W), 0
    vmov.lt scale, -1
    vmul.s turning, turning, scale
    vmov peak, 1
    .for k, 0, W + 1
        .vector negated
        vmul.s negated, high(k), -1
        vmax negated, negated, high(k)
        vmax peak, peak, negated
    .endfor
    repeat.plain 13
        vcmp peak, 1 << 13
        vadd.lt peak, peak, peak
        vadd.lt scale, scale, scale
    end
    .for k, 0, W + 1
        vmul.u acc, term(k), scale
        vmcc.s term(k), high(k), scale
    .endfor
    vcmp turning, 0
    vmov.le term(W), 0
.endprocedure

# A pair's score falls with the square of its residual, to nothing at twice the tolerance.
.procedure score_of(vector term(W + 1), from(PLACES), scalar count) -> vector score
    .vector one(1), limit(1), gain(1)
    vmov one(0), 1
    vmul.m.s limit(0), term(W), lw(tolerance)
    vmin limit(0), limit(0), 16384
    divide gain, one, limit, 1
    vmov score, count * PERFECT
    for word, 0, count * CHOSEN_WORDS, CHOSEN_WORDS
        .vector residual(2), loss
        .for axis, 0, 2
            .vector error
            vsub.mul acc, [word + CHOSEN + pair.object_x], from(pair.object_x), term(UX + 2 * axis)
            vsub.mac acc, [word + CHOSEN + pair.object_y], from(pair.object_y), term(UY + 2 * axis)
            vsub.mac.m.s error, from(pair.frame_x + axis), [word + CHOSEN + pair.frame_x + axis], term(W)
            vmul.m.s residual(axis), error, gain(0)
        .endfor
        vmul acc, residual(0), residual(0)
        vmac.m.s loss, residual(1), residual(1)
        vmin loss, loss, PERFECT
        vsub score, score, loss
    end
    vcmp limit(0), 1
    vmov.le score, 0
.endprocedure
