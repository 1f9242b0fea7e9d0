# Gaussian filters over unsigned words in local memory, at one cycle for each pair of taps.

.function gaussian_radius(sigma) = ceil(3 * sigma)
.function bell(k, sigma) = exp(-k * k / (2 * sigma * sigma))
.function bell_area(sigma) = series(i, -gaussian_radius(sigma), gaussian_radius(sigma) + 1, bell(i, sigma))
.function side_tap(k, sigma) = round(65536 * bell(k, sigma) / bell_area(sigma))
.function side_area(sigma) = series(j, 1, gaussian_radius(sigma) + 1, side_tap(j, sigma))

# The taps add up to exactly 65536.
.function gaussian_tap(k, sigma) = k == 0 ? 65536 - 2 * side_area(sigma) : side_tap(k, sigma)

# A store takes the port of operand b this many cycles after it issues.
STORE_DELAY = 7

# One step of a rounded sum of products, whose result is shifted right by `window`, 8 or 16.
.macro filter_step result, a, b, weight, opens, window, pointer, advance
    .if opens and window == 8
        vadd.mul.r.u.m result, a, b, weight || addiu pointer, pointer, advance
    .elif opens
        vadd.mul.r.u.h result, a, b, weight || addiu pointer, pointer, advance
    .elif window == 8
        vadd.mac.u.m result, a, b, weight   || addiu pointer, pointer, advance
    .else
        vadd.mac.u.h result, a, b, weight   || addiu pointer, pointer, advance
    .endif
.endmacro

# Filters the samples `step` words apart around `centre` in radius + 1 cycles, then adds `advance` to `pointer`.
# The centre tap needs no port b, so `centre_slot` should be the cycle that an earlier store lands in.
.macro gaussian result, centre, step, sigma, window, centre_slot, pointer, advance
    radius = gaussian_radius(sigma)
    .for slot, 0, radius + 1
        k = slot == centre_slot ? 0 : slot < centre_slot ? slot + 1 : slot
        closes = slot == radius
        before = [centre - k * step]
        after = k == 0 ? 0 : [centre + k * step]
        target = closes ? result : acc
        filter_step target, before, after, gaussian_tap(k, sigma), slot == 0, window, pointer, closes ? advance : 0
    .endfor
.endmacro

# A centre and three pairs of taps, which have the Gaussian's moments up to the sixth. They are as good as all of its
# taps for samples that are already smoother than sigma.
.function sparse_offset(n, sigma) = min(n * ceil(gaussian_radius(sigma) / 3), gaussian_radius(sigma))
.function sparse_square(n, sigma) = pow(sparse_offset(1 + (n - 1) % 3, sigma) / sigma, 2)
.function sparse_weight(a, b, c) = round(65536 * (15 - 3 * (b + c) + b * c) / (2 * a * (a - b) * (a - c)))
.function sparse_side(n, s) = sparse_weight(sparse_square(n, s), sparse_square(n + 1, s), sparse_square(n + 2, s))
.function sparse_tap(n, sigma) = n == 0 ? 65536 - 2 * series(j, 1, 4, sparse_side(j, sigma)) : sparse_side(n, sigma)

# Filters with those in 4 cycles. The sample a radius after the centre is the register `final`, so two cycles need no
# port b: `centre_slot`, and the one after it.
.macro sparse_gaussian result, centre, final, step, sigma, centre_slot, pointer, advance
    .for slot, 0, 4
        n = (centre_slot - slot + 4) % 4
        k = sparse_offset(n, sigma)
        closes = slot == 3
        before = [centre - k * step]
        after = n == 0 ? 0 : n == 3 ? final : [centre + k * step]
        target = closes ? result : acc
        filter_step target, before, after, sparse_tap(n, sigma), slot == 0, 16, pointer, closes ? advance : 0
    .endfor
.endmacro
