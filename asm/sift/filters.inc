# The taps of the pyramid's filters, as in golden/filters.cpp. Weights are / 65536, and add up to exactly 1.
#
# A filter is a few terms. A term is two samples of one weight, or the middle sample alone.

CAMERA_SIGMA = 0.5
IMAGE_RADIUS = 4
LAST_LEVEL = SCALES + 2

# The filters have numbers. Those from 1 to LAST_LEVEL make that level from the one below.
IMAGE_FILTER = 0
ON_PIXEL = -1                               # level 0 of the doubled image, at a pixel of the image
HALFWAY = -2                                # and halfway to the next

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
.function tap_digits(level) = level == 1 ? 0x3210 : level == 2 ? 0x420 : level == 3 ? 0x531 : level == 4 ? 0x630 : 0x730
.function tap_offset(level, n) = tap_digits(level) >> 4 * n & 15
.function terms(filter) = filter == IMAGE_FILTER ? IMAGE_RADIUS + 1 : filter == 1 ? 4 : 3

# Equation i is for one frequency. Cramer's rule solves for the terms from 1 on, with `wanted` in the column of term t.
# An unused fourth term gets a row of the identity.
.function level_blur(level) = blur_between(level_sigma(level - 1), level_sigma(level))
.function frequency(level, i) = (i - 1 / 8) / level_sigma(level - 1)
.function response(level, i, n) = cos(tap_offset(level, n) * frequency(level, i))
.function wanted(level, i) = exp(-pow(level_blur(level) * frequency(level, i), 2) / 2)
.function beyond_term_0(level, t, i, n) = (n == t ? wanted(level, i) : response(level, i, n)) - response(level, i, 0)
.function element(level, t, i, n) = max(i, n) < terms(level) ? beyond_term_0(level, t, i, n) : i == n
.function slant(level, t, n, by) = element(level, t, 2, 1 + (n + by) % 3) * element(level, t, 3, 1 + (n - by) % 3)
.function cofactor(level, t, n) = slant(level, t, n, 1) - slant(level, t, n, -1)
.function cramer(level, t) = series(n, 0, 3, element(level, t, 1, n + 1) * cofactor(level, t, n))
.function level_weight(level, t) = cramer(level, t) / cramer(level, 0) / 2

# Term n has a sample tap_before before the middle, and one tap_after after it. Term 0 takes what the others leave.
.function tap_before(filter, n) = filter > 0 ? tap_offset(filter, n) : n
.function tap_after(filter, n) = tap_before(filter, n) + (filter == HALFWAY)
.function base_weight(filter, n) = filter == 0 ? image_weight(n) : doubling_weight(2 * n + (filter == HALFWAY))
.function outer_weight(filter, n) = round(65536 * (filter > 0 ? level_weight(filter, n) : base_weight(filter, n)))
.function weight_left(filter) = 65536 - 2 * series(n, 1, terms(filter), outer_weight(filter, n))
.function tap_weight(filter, n) = n > 0 ? outer_weight(filter, n) : weight_left(filter) / (1 + tap_after(filter, 0))
.function reach(filter) = tap_after(filter, terms(filter) - 1)

# result = the filter over sample(k), a function that the caller defines, rounded and shifted right by 16 bits, or by 8
# if the samples are bytes. One cycle a term. The middle sample needs no port b: it is term number `middle_place`.
.macro apply_filter result, filter, is_bytes, middle_place
    .for place, 0, terms(filter)
        n = (place - middle_place) % terms(filter)
        target = place == terms(filter) - 1 ? result : acc
        before = sample(-tap_before(filter, n))
        after = tap_after(filter, n) == 0 ? v0 : sample(tap_after(filter, n))
        .if is_bytes and place == 0
            vadd.mul.r.u.m target, before, after, tap_weight(filter, n)
        .elif is_bytes
            vadd.mac.u.m target, before, after, tap_weight(filter, n)
        .elif place == 0
            vadd.mul.r.u.h target, before, after, tap_weight(filter, n)
        .else
            vadd.mac.u.h target, before, after, tap_weight(filter, n)
        .endif
    .endfor
.endmacro
