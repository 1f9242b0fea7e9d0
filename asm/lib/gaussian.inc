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
    final = [centre + radius * step]
    final_slot = centre_slot == radius ? radius - 1 : radius
    gaussian_up_to final, final_slot, result, centre, step, sigma, window, centre_slot, pointer, advance
.endmacro

# The same, with the last sample given as `final` and used in `final_slot`. A register there frees port b once more.
.macro gaussian_up_to final, final_slot, result, centre, step, sigma, window, centre_slot, pointer, advance
    radius = gaussian_radius(sigma)
    .for slot, 0, radius + 1
        inner = slot + 1 - (slot > centre_slot) - (slot > final_slot)
        k = slot == centre_slot ? 0 : slot == final_slot ? radius : inner
        closes = slot == radius
        before = [centre - k * step]
        after = k == 0 ? 0 : k == radius ? final : [centre + k * step]
        target = closes ? result : acc
        filter_step target, before, after, gaussian_tap(k, sigma), slot == 0, window, pointer, closes ? advance : 0
    .endfor
.endmacro
