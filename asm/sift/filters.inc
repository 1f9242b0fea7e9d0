# The taps of the pyramid's filters, as in golden/filters.cpp. Weights are / 65536.
#
# A filter is a few terms. A term is two samples of one weight, or the middle sample alone.

CAMERA_SIGMA = 0.5
IMAGE_RADIUS = 4
LAST_LEVEL = SCALES + 2                     # it is never made: its filters take one difference to the next

# The filters have numbers. Those from 1 to LAST_LEVEL make that level from the one below.
IMAGE_FILTER = 0
ON_PIXEL = -1                               # level 0 of the doubled image, at a pixel of the image
HALFWAY = -2                                # and halfway to the next

# From level 2 on, a row is filtered across from its even columns alone: by one filter for each parity of column.
.function across(level, parity) = level == 1 ? 1 : level + 8 * (1 + parity)
.function level_of(filter) = filter % 8
.function has_even_columns(filter) = filter > 8
.function is_halfway(filter) = filter == HALFWAY or filter > 16
.function is_difference(filter) = filter > 0 and level_of(filter) == LAST_LEVEL

.function level_sigma(level) = BASE_SIGMA * pow(2, level / SCALES)
.function blur_between(before, after) = sqrt(after * after - before * before)

# From the image: the Gaussian, whose outermost tap takes over the variance of the tail.
.function bell(k, sigma) = exp(-k * k / (2 * sigma * sigma)) / (sigma * sqrt(2 * PI))
.function tail(k, sigma) = series(far, k, 3 * k, far * far * bell(far, sigma)) / (k * k)
.function cut_bell(k, sigma) = k < IMAGE_RADIUS ? bell(k, sigma) : k == IMAGE_RADIUS ? tail(k, sigma) : 0
.function image_weight(k) = cut_bell(k, blur_between(CAMERA_SIGMA, BASE_SIGMA))

# Doubling: linear interpolation and the Gaussian as one filter. `k` is a pixel's distance in the doubled image.
.function doubled_bell(k) = cut_bell(k, blur_between(2 * CAMERA_SIGMA, BASE_SIGMA))
.function doubling_weight(k) = doubled_bell(k) + (doubled_bell(k - 1) + doubled_bell(k + 1)) / 2

# Between levels: a few taps, whose response is the Gaussian's at 0 and at frequencies spread over the band that the
# level below still holds. Each hexadecimal digit, from the right, is the distance of a term's two taps.
.function down_digits(level) = level == 1 ? 0x3210 : level == 3 ? 0x531 : level == 4 ? 0x630 : 0x420
.function even_digits(level) = level == 3 or level == 4 ? 0x6420 : 0x420
.function odd_digits(level) = level == 4 ? 0x7531 : 0x531
.function across_digits(filter) = is_halfway(filter) ? odd_digits(level_of(filter)) : even_digits(level_of(filter))
.function tap_digits(filter) = has_even_columns(filter) ? across_digits(filter) : down_digits(filter)
.function tap_offset(filter, n) = tap_digits(filter) >> 4 * n & 15
.function terms(filter) = filter > 0 ? ceil(log2(tap_digits(filter)) / 4) : filter < 0 ? 3 : IMAGE_RADIUS + 1

# A difference is nearly the one below, blurred by half a level less than its upper level, and scaled by the ratio of
# their variances.
.function level_blur(level) = blur_between(level_sigma(level - 1), level_sigma(level))
.function blur(filter) = level_blur(level_of(filter) - is_difference(filter) / 2)
.function gain(filter) = pow(2, is_difference(filter) / SCALES)
.function level_frequency(level, i) = (i - 1 / 8) / level_sigma(level - 1)
.function frequency(filter, i) = is_difference(filter) ? i / level_sigma(SCALES) : level_frequency(level_of(filter), i)

# Equation i is for one frequency. Cramer's rule solves for the terms from 1 on, with `wanted` in the column of term t.
# An unused term gets a row of the identity.
.function response(filter, i, n) = cos(tap_offset(filter, n) * frequency(filter, i))
.function wanted(filter, i) = exp(-pow(blur(filter) * frequency(filter, i), 2) / 2)
.function entry_of(filter, t, i, n) = n == t ? wanted(filter, i) : response(filter, i, n)
.function beyond_term_0(filter, t, i, n) = entry_of(filter, t, i, n) - response(filter, i, 0)
.function element(filter, t, i, n) = max(i, n) < terms(filter) ? beyond_term_0(filter, t, i, n) : i == n
.function slant(filter, t, n, by) = element(filter, t, 2, 1 + (n + by) % 3) * element(filter, t, 3, 1 + (n - by) % 3)
.function cofactor(filter, t, n) = slant(filter, t, n, 1) - slant(filter, t, n, -1)
.function cramer(filter, t) = series(n, 0, 3, element(filter, t, 1, n + 1) * cofactor(filter, t, n))
.function level_weight(filter, t) = gain(filter) * cramer(filter, t) / cramer(filter, 0) / 2

# Term n has a sample tap_before before the middle, and one tap_after after it. Term 0 takes what the others leave.
.function tap_before(filter, n) = filter > 0 ? tap_offset(filter, n) >> has_even_columns(filter) : n
.function tap_after(filter, n) = tap_before(filter, n) + is_halfway(filter)
.function base_weight(filter, n) = filter == 0 ? image_weight(n) : doubling_weight(2 * n + (filter == HALFWAY))
.function outer_weight(filter, n) = round(65536 * (filter > 0 ? level_weight(filter, n) : base_weight(filter, n)))
.function weight_left(filter) = 2 * (round(32768 * gain(filter)) - series(n, 1, terms(filter), outer_weight(filter, n)))
.function tap_weight(filter, n) = n > 0 ? outer_weight(filter, n) : weight_left(filter) / (1 + tap_after(filter, 0))
.function reach(filter) = tap_after(filter, terms(filter) - 1)

# Of the last level but one only the difference is wanted, so its filters add to a sum that starts with the level below.
.function adds_to_acc(filter) = has_even_columns(filter) and level_of(filter) == LAST_LEVEL - 1

# Stores take port b seven cycles after they issue, so each filter has a term that does without it: the middle sample.
# A halfway filter has none. It must follow its twin, which leaves that sample in rr. The term's place among the others is
# the one with which the filter's loop waits least, and changes no result. There is a number for each level, and in it a
# hexadecimal digit for each row of the band, from the right. They were found by trial, with the listing's cycles a pass.
.function choose(n, a, b, c, d, e, f) = n == 0 ? a : n == 1 ? b : n == 2 ? c : n == 3 ? d : n == 4 ? e : f
.function places_down(filter) = filter < 0 ? 0 : choose(filter, 0x1111, 0x2222, 0x0000, 0x2010, 0x0000, 0x0022)
.function places_of_even(level) = choose(level, 0x1111, 0x3111, 0x0022, 0x3333, 0x1001, 0x0000)
.function places_of_odd(level) = choose(level, 0, 0, 0x0222, 0x0222, 0x2222, 0x0000)
.function doubling_places(filter) = filter == ON_PIXEL ? 0x0020 : 0
.function places_of(level, is_odd) = is_odd ? places_of_odd(level) : places_of_even(level)
.function places_across(filter) = filter >= 0 ? places_of(level_of(filter), is_halfway(filter)) : doubling_places(filter)

ACROSS = 0
DOWN = 1

# result = the filter over sample(k), a function that the caller defines, rounded and shifted right by 16 bits, or by 8
# down the image's bytes. One cycle a term.
.macro apply_filter result, filter, row, is_down
    is_bytes = is_down and filter <= IMAGE_FILTER
    free_place = (is_down ? places_down(filter) : places_across(filter)) >> 4 * row & 15
    .for place, 0, terms(filter)
        n = (place - free_place) % terms(filter)
        target = place == terms(filter) - 1 ? result : acc
        takes_rr = is_halfway(filter) and n == 0
        leaves_rr = (filter == ON_PIXEL or has_even_columns(filter)) and not is_halfway(filter) and n == 0
        # Level 1's later rows are mostly in registers. As operand a, they leave its port to the transfers.
        side = is_down and filter == 1 ? -1 : 1
        a = sample(takes_rr ? 1 : -side * tap_before(filter, n))
        b = takes_rr ? rr : tap_after(filter, n) == 0 ? v0 : sample(side * tap_after(filter, n))
        weight = tap_weight(filter, n)
        .if is_bytes and place == 0
            vadd.mul.r.u.m target, a, b, weight     || route a
        .elif is_bytes
            vadd.mac.u.m target, a, b, weight
        .elif is_difference(filter) and place == 0
            vadd.mul.r.h target, a, b, weight       || route a
        .elif is_difference(filter)
            vadd.mac.h target, a, b, weight
        .elif leaves_rr and (place > 0 or adds_to_acc(filter))
            vadd.mac.u.h target, a, b, weight       || route a
        .elif leaves_rr
            vadd.mul.r.u.h target, a, b, weight     || route a
        .elif place > 0 or adds_to_acc(filter)
            vadd.mac.u.h target, a, b, weight
        .else
            vadd.mul.r.u.h target, a, b, weight
        .endif
    .endfor
.endmacro
