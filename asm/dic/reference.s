# What the iterations need of the reference's subset: its planes, its deviation and the inverse of its Hessian.

.include "moments.s"
.include "planes.s"

LEAST_PIVOT = ONE / 512
ROW_BYTES = 4 * (PARAMETERS + 1)

.data
.align 4
hessian:            .space PARAMETERS * ROW_BYTES   # then its inverse; a last column has the reference's covariances
half_matrix:        .space 4 * triangle(PARAMETERS + 1)
reference_root:     .word 0
reference_shift:    .word 0
.text

# In `products`, where `other` is at most `one`.
.function covariance(one, other) = products + 8 * (triangle(one) + other)

.procedure prepare_reference -> scalar has_texture
    .scalar bits
    sw half, products
    sw 0, products + 4
    call bits, count_bits(products, 1)
    sw bits, offset_bits
    for first_row, -half, half + 1, PES
        call make_planes(first_row)
        for plane, 0, FIXED_PLANES
            call multiply_planes(plane * PITCH, plane + 1, TOTALS + triangle(plane) * TOTAL_WORDS)
        end
    end
    call collect_totals(TOTALS, products, triangle(FIXED_PLANES))
    call scale_covariances()
    set has_texture, 0
    if lw(reference_root) != 0
        call has_texture, invert_hessian()
    end
    if has_texture
        call report_texture()
    end
.endprocedure

# From `products` to the Hessian and the reference's deviation.
.procedure scale_covariances
    .scalar bits, most, root, shift
    .for plane, 0, FIXED_PLANES
        sw lw(covariance(ONES_PLANE, plane)), plane_sums + 4 * plane
    .endfor
    for plane, 0, PARAMETERS + 1
        call centre_products(covariance(plane, 0), plane + 1, lw(plane_sums + 4 * plane))
    end

    # The Hessian stays under 2, and the reference's variance under 512.
    call bits, count_bits(covariance(REFERENCE_PLANE, REFERENCE_PLANE), 1)
    set most, bits - 29
    call bits, count_bits(products, triangle(PARAMETERS))
    set most, max(most, bits - 21)
    sw most, common_shift
    call narrow_numbers(half_matrix, products, triangle(PARAMETERS) + PARAMETERS, most)
    .for one, 0, PARAMETERS + 1
        .for other, 0, min(one + 1, PARAMETERS)
            entry = lw(half_matrix + 4 * (triangle(one) + other))
            sw entry, hessian + other * ROW_BYTES + 4 * one
            .if other < one and one < PARAMETERS
                sw entry, hessian + one * ROW_BYTES + 4 * other
            .endif
        .endfor
    .endfor
    call root, shift, deviation_of(covariance(REFERENCE_PLANE, REFERENCE_PLANE))
    sw root, reference_root
    sw shift, reference_shift
.endprocedure

# Gauss-Jordan, in place. It fails if the subset lacks texture in some direction.
.procedure invert_hessian -> scalar is_inverted
    set is_inverted, 0
    for k, 0, PARAMETERS
        .scalar entry(PARAMETERS), reciprocal
        pivot_row = hessian + k * ROW_BYTES
        pivot = lw(pivot_row + 4 * k)
        if pivot < LEAST_PIVOT
            return
        end
        sw ONE, pivot_row + 4 * k
        divu 0xffffffff, pivot
        mflo reciprocal
        set reciprocal, reciprocal << 8
        .for n, 0, PARAMETERS
            product entry(n), lw(pivot_row + 4 * n), reciprocal
            sw entry(n), pivot_row + 4 * n
        .endfor
        for row, hessian, hessian + PARAMETERS * ROW_BYTES, ROW_BYTES
            if row != pivot_row
                factor = lw(row + 4 * k)
                sw 0, row + 4 * k
                .for n, 0, PARAMETERS
                    .scalar part
                    product part, entry(n), factor
                    sw lw(row + 4 * n) - part, row + 4 * n
                .endfor
            end
        end
    end
    set is_inverted, 1
.endprocedure

.procedure report_texture
    root = lw(reference_root)
    dropped = -lw(reference_shift)
    sw lw(common_shift), in_fit(fit.scale)
    sw (root >> dropped) * root >> dropped, in_fit(fit.variance)
    .for n, 0, 2 * PARAMETERS
        sw lw(hessian + n // PARAMETERS * 3 * ROW_BYTES + n % PARAMETERS * 4), in_fit(fit.inverse_hessian) + 4 * n
    .endfor
.endprocedure
