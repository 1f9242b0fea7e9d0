# The object's outline in the frame, and how far it is to be trusted.

.include "refit.s"

AMPLE_INLIERS = 40                          # however many matches say otherwise

rays = REFIT_END                            # where the model takes the object's corners, before the division
seen = rays + 48                            # the corners, moved into the frame
work = seen + 32                            # a point or an edge
scales = work + 24                          # 2^28 over the root of each pivot
total = scales + 4 * (SQUARE + 2)
OUTLINE_END = total + 8

.procedure corner_rays
    for corner, 0, 4
        sw ((lw(its_last) & -((corner + 1) >> 1 & 1)) - origin_at(pair.object_x)) << 8, work
        sw ((lw(its_last + 4) & -(corner >> 1)) - origin_at(pair.object_y)) << 8, work + 4
        sw ONE << 8, work + 8
        for row, 0, 3
            sw dot(model + 12 * row, work, 4, 3), rays + 12 * corner + 4 * row
        end
    end
.endprocedure

# From the origin, in units / 256. A corner at the horizon is moved in along its direction. So is one beyond it, unless
# it may pass.
.procedure place_corners(scalar target, may_pass)
    for ray, rays, rays + 48, 12
        .scalar inverse(3)
        sign = lw(ray + 8) >> 31 & -may_pass | 1
        divisor = max(sign * lw(ray + 8), (max(abs(lw(ray)), abs(lw(ray + 4))) >> QUOTIENT_BITS) + 1)
        call inverse, invert(divisor)
        for axis, ray, ray + 8, 4
            .scalar place
            value = sign * lw(axis)
            divide_by place, value, divisor, inverse
            sw place >> 2, 0(target)
            set target, target + 4
        end
    end
.endprocedure

# Adds the square of `value` over a pivot to `total`, once for each of so many `axes`.
.procedure add_leverage(scalar value, pivot, axes)
    .scalar term, low, high, carry
    multiply term, value, lw(scales + 4 * pivot)
    set term, max(min(term, (1 << 26) - 1), -(1 << 26))
    wide_product low, high, term, term << (axes - 1)
    sum_low = lw(total) + low
    sltu carry, sum_low, low
    sw sum_low, total
    sw lw(total + 4) + high + carry, total + 4
.endprocedure

# The root mean square of the errors that the fit's own variance leaves at the corners, in units / 256.
.procedure predicted_error(scalar places) -> scalar result
    shift = max(bits_needed(places, 8) - 8 + lw(normal_zoom) - 15, 0)
    sw $zero, total
    sw $zero, total + 4
    for corner, places, places + 32, 8
        .scalar term(RESIDUAL)
        one = 32768 >> shift
        u = lw(corner) >> (8 - lw(normal_zoom) + shift)
        v = lw(corner + 4) >> (8 - lw(normal_zoom) + shift)
        set term(0), one * one >> 10
        set term(1), u * one >> 8
        set term(2), v * one >> 8
        set term(SQUARE), u * u >> 8
        set term(SQUARE + 1), u * v >> 8
        set term(SQUARE + 2), v * v >> 8
        .for k, 0, SQUARE
            .for i, k + 1, RESIDUAL
                take_off term(i), term(k), cell(k, i)
            .endfor
            .if k == 0
                reorder term(1), term(2)
            .endif
            call add_leverage(term(k), k, k == 0 ? 2 : 1 + (lw(motion) != MOTION_SIMILARITY))  # whose axes share unknowns
        .endfor
        if lw(motion) == MOTION_HOMOGRAPHY
            .for axis, 0, 2
                .scalar rest
                set rest, term(SQUARE + 1 + axis)
                take_off rest, term(SQUARE + axis), cell(TILT, TILT + 1)
                call add_leverage(term(SQUARE + axis), SQUARE, 1)
                call add_leverage(rest, SQUARE + 1, 1)
            .endfor
        end
    end
    halvings = max(count_bits(total, 1) - 29, 0) >> 1
    call narrow_numbers(total, total, 1, 2 * halvings)
    set result, whole_root(lw(total)) * whole_root(lw(variance))
    leftward = halvings + 2 * shift - 9
    if leftward <= 0
        set result, result >> -leftward
    elif result >> (31 - leftward) == 0
        set result, result << leftward
    else
        set result, 0x7fffffff
    end
.endprocedure

.function origin_along(axis) = lw(axis + (origin + 4 * pair.frame_x)) << 8

# The same, as if corners outside the frame were at its edge.
.procedure error_in_frame -> scalar result
    call place_corners(seen, 0)
    for at, 0, 32, 4
        axis = at & 4
        from = origin_along(axis)
        .assert sift.image_height == sift.image_width + 4, "the frame's sides follow each other"
        sw min(max(lw(seen + at) + from, 0), lw(axis + sift.image_width) << (8 + lw(frame_shift))) - from, seen(at)
    end
    call result, predicted_error(seen)
.endprocedure

# Whether the inliers are about the tolerance from one line, or for a similarity from one point. The determinant of their
# places' central moments, over its trace, is about the sum of the squared distances from that line.
.procedure is_collinear -> scalar result
    reach = lw(tolerance) << lw(normal_zoom)
    width = product(quotient(lw(cell(1, 1)), max(lw(scatter), 1)), lw(cell(2, 2)))
    set result, width <= product(lw(cell(0, 0)) >> 4, reach * reach) + 1
.endprocedure

# Gives the reason against the fit, or 0 with the result's corners and their error.
.procedure judge -> scalar against
    set against, FEW_INLIERS
    if lw(inliers) < MIN_INLIERS
        return
    end
    set against, CONTRADICTED
    if lw(inliers) < min(6 + (lw(rivals) >> 2), AMPLE_INLIERS)
        return
    end
    set against, COLLINEAR
    if is_collinear()
        return
    end

    .for k, 0, SQUARE + 2
        row = k < SQUARE ? k : TILT + k - SQUARE
        sw (1 << 28) // whole_root(max(lw(cell(row, row)), 1)), scales + 4 * k
    .endfor
    call corner_rays
    call place_corners(corners, 1)
    sw predicted_error(corners), error
    set against, 0
    if lw(error) >> 8 >= lw(max_error) and error_in_frame() >> 8 >= lw(max_error)
        set against, UNCERTAIN
    end
    for.plain at, 0, 32, 4
        sw lw(corners + at) + origin_along(at & 4), corners(at)
    end
.endprocedure
