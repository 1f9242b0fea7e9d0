# One step of Gauss-Newton, on the control unit.

.include "reference.s"

# In faint speckle, rounding alone makes steps larger than the tolerance. So later on, 16 times as much will do.
TOLERANCE = round(0.001 * ONE)
STRICT_STEPS = 10

.data
.align 4
with_warped:        .space 4 * PARAMETERS   # the covariance of each of the reference's changes
increment:          .space 4 * PARAMETERS
.text

# From `products`, as warp_target leaves them, to this_fit. There is no step if the warped subset is flat.
.procedure take_step -> scalar has_stepped
    .scalar root, own_shift, correlation, gain, residual(PARAMETERS), row, is_small
    warped_sum = lw(products + 8 * ONES_PLANE)
    sw warped_sum, plane_sums + 4 * WARPED_PLANE
    call centre_products(products, FIXED_PLANES + 1, warped_sum)
    call root, own_shift, deviation_of(products + 8 * WARPED_PLANE)
    set has_stepped, root > 0
    if not has_stepped
        return
    end
    dropped = lw(common_shift) + own_shift
    call narrow_numbers(with_warped, products, PARAMETERS, dropped)
    call narrow_numbers(narrowed, products + 8 * REFERENCE_PLANE, 1, dropped + lw(reference_shift))
    div lw(narrowed), lw(reference_root) * root >> 15
    mflo correlation
    sw correlation, in_fit(fit.correlation)

    divu lw(reference_root) << 16, root
    mflo gain
    set gain, gain << 4 >> -lw(reference_shift)
    .for n, 0, PARAMETERS
        product residual(n), lw(with_warped + 4 * n), gain
        set residual(n), residual(n) - lw(hessian + n * ROW_BYTES + 4 * REFERENCE_PLANE)
    .endfor
    tolerance = TOLERANCE << 4 * (lw(in_fit(fit.iterations)) >= STRICT_STEPS)
    set is_small, 1
    set row, hessian
    for.plain entry, increment, increment + 4 * PARAMETERS, 4
        .scalar step, is_within
        product step, lw(row), residual(0)
        .for n, 1, PARAMETERS
            .scalar term
            product term, lw(row + 4 * n), residual(n)
            set step, step + term
        .endfor
        sw step, 0(entry)
        sltu is_within, step + tolerance, 2 * tolerance
        set is_small, is_small & is_within
        set row, row + ROW_BYTES
    end
    call compose_warp()
    if is_small
        sw CONVERGED, in_fit(fit.outcome)
    end
    sw lw(in_fit(fit.iterations)) + 1, in_fit(fit.iterations)
.endprocedure

# result = (a b - c d) / ONE
.macro cross_product result, a, b, c, d
    .scalar plus, minus
    product plus, a, b
    product minus, c, d
    set result, plus - minus
.endmacro

# Follows the increment's inverse by the warp.
.procedure compose_warp
    .scalar determinant, square
    bits = lw(offset_bits)
    xx = (lw(increment + 4 * 1) >> bits) + ONE
    xy = lw(increment + 4 * 2) >> bits
    yx = lw(increment + 4 * 4) >> bits
    yy = (lw(increment + 4 * 5) >> bits) + ONE

    # The determinant is 1 + e, and its reciprocal close to 1 - e + e^2.
    cross_product determinant, xx, yy, xy, yx
    excess = determinant - ONE
    product square, excess, excess
    reciprocal = ONE - excess + square
    .for axis, 0, 2
        .scalar by_x, by_y, back_x, back_y
        old_x = lw(warp(axis, 1))
        old_y = lw(warp(axis, 2))
        cross_product by_x, old_x, yy, old_y, yx
        cross_product by_y, old_y, xx, old_x, xy
        product by_x, by_x, reciprocal
        product by_y, by_y, reciprocal
        product back_x, by_x, lw(increment)
        product back_y, by_y, lw(increment + 4 * 3)
        sw lw(warp(axis, 0)) - back_x - back_y, warp(axis, 0)
        sw by_x, warp(axis, 1)
        sw by_y, warp(axis, 2)
    .endfor
.endprocedure
