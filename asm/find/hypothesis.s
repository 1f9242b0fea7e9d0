# In each PE, the homography through four matches, in closed form.
#
# Places count from match 0. With the triangles' areas D in the object and E in the frame, match i has the weight
# w = E(i) / D(i), and match 0 the sum of E over the sum of D. Matches 1 and 2 then give the numerators.
#
# The formulas are a table, which takes far fewer words than their code. A value is a sum of three terms (a - b) c, whose
# bytes are local addresses. The values of a group matter only in proportion, and are scaled alike to 14 bits.

.include "interface.inc"

# Local memory
ZERO = 0
MINUS_32768 = 1
LOWS = 2                                    # a group's values before they are scaled
HIGHS = LOWS + TERMS
OBJECT_AREAS = HIGHS + TERMS                # then each group follows the one before
FRAME_AREAS = OBJECT_AREAS + 3
PRODUCTS = FRAME_AREAS + 3
WEIGHTS = PRODUCTS + 3
WEIGHTED = WEIGHTS + 3
HYPOTHESIS = WEIGHTED + 8
SAMPLE = HYPOTHESIS + TERMS                 # the origin is first
SAMPLE_MATCHES = 4
GROUPS = 6
TERM_BYTES = 3

.function sampled(match, word) = SAMPLE + PLACES * match + word

.macro no_terms count
    .for term, 0, count
        .byte ZERO, ZERO, ZERO
    .endfor
.endmacro

# `factor` times a place's distance from the origin, and the same negated.
.macro plus_place match, word, factor
    .byte sampled(match, word), sampled(0, word), factor
.endmacro

.macro minus_place match, word, factor
    .byte sampled(0, word), sampled(match, word), factor
.endmacro

.macro areas x, y
    .byte 3
    .for left_out, 0, 3
        p = 1 + (left_out + 1) % 3
        q = 1 + (left_out + 2) % 3
        plus_place q, y, sampled(p, x)
        minus_place p, y, sampled(q, x)
        .byte sampled(p, y), sampled(q, y), sampled(0, x)
    .endfor
.endmacro

.macro product a, b
    .byte a, ZERO, b
    no_terms 2
.endmacro

.macro times_total a, three
    .for k, 0, 3
        .byte a, ZERO, three + k
    .endfor
.endmacro

# The factors of x and y in the linear function that has two given values at matches 1 and 2, times their triangle.
.macro slopes values
    plus_place 2, pair.object_y, values
    minus_place 1, pair.object_y, values + 1
    no_terms 1
    plus_place 1, pair.object_x, values + 1
    minus_place 2, pair.object_x, values
    no_terms 1
.endmacro

.data
formulas:
    areas pair.object_x, pair.object_y
    areas pair.frame_x, pair.frame_y

    .byte 3                                 # the weights of matches 1, 2 and 0 over a common denominator, in two steps
    product FRAME_AREAS, OBJECT_AREAS + 1
    product FRAME_AREAS + 1, OBJECT_AREAS
    product OBJECT_AREAS, OBJECT_AREAS + 1
    .byte 3
    times_total PRODUCTS, OBJECT_AREAS
    times_total PRODUCTS + 1, OBJECT_AREAS
    times_total PRODUCTS + 2, FRAME_AREAS

    .byte 8                                 # for matches 1 and 2: u w, v w, 65536 (w - w0) and y w0
    .for word, pair.frame_x, pair.frame_y + 1
        .for k, 0, 2
            plus_place 1 + k, word, WEIGHTS + k
            no_terms 2
        .endfor
    .endfor
    .for k, 0, 2
        .byte WEIGHTS + 2, WEIGHTS + k, MINUS_32768
        .byte WEIGHTS + 2, WEIGHTS + k, MINUS_32768
        no_terms 1
    .endfor
    .for k, 0, 2
        plus_place 1 + k, pair.object_y, WEIGHTS + 2
        no_terms 2
    .endfor

    .byte TERMS
    no_terms 3
    slopes WEIGHTED
    no_terms 3
    slopes WEIGHTED + 2
    slopes WEIGHTED + 4
    plus_place 1, pair.object_x, WEIGHTED + 7
    minus_place 2, pair.object_x, WEIGHTED + 6
    no_terms 1
.align 4
.text

# From SAMPLE to HYPOTHESIS.
.procedure fit_sample
    .scalar formula, target
    vmov [ZERO], 0
    vmov [MINUS_32768], -32768
    set formula, formulas
    set target, OBJECT_AREAS
    repeat.plain GROUPS
        .vector peak, scale
        .scalar value
        count = lbu(formula)
        vmov peak, 1
        set value, 0
        repeat.plain count, 1
            .vector factor(3), high, negated
            .for k, 0, 3
                vmov factor(k), [lbu(formula + (TERM_BYTES * k + 3))]
            .endfor
            vsub.mul acc, [lbu(formula + 1)], [lbu(formula + 2)], factor(0)
            vsub.mac acc, [lbu(formula + 4)], [lbu(formula + 5)], factor(1)
            vsub.mac [value + LOWS], [lbu(formula + 7)], [lbu(formula + 8)], factor(2)
            vmac.h high:[value + HIGHS], v0, 0
            vmul.s negated, high, -1
            vmax peak, peak, high
            vmax peak, peak, negated
            set formula, formula + 3 * TERM_BYTES
            set value, value + 1
        end
        set formula, formula + 1

        vmov scale, 1
        repeat.plain 13
            vcmp peak, 1 << 13
            vadd.lt peak, peak, peak
            vadd.lt scale, scale, scale
        end
        set value, 0
        repeat.plain count, 1
            vmul.u acc, [value + LOWS], scale
            vmcc [target], [value + HIGHS], scale
            set value, value + 1
            set target, target + 1
        end
    end
.endprocedure
