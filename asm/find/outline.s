# The object's outline in the frame, and how far it is to be trusted.

.include "refit.s"

AMPLE_INLIERS = 40                          # however many matches say otherwise

rays = REFIT_END                            # where the model takes the object's corners, before the division
seen = rays + 48                            # the corners, moved into the frame
work = seen + 32                            # two equations, a point or an edge
scales = work + 2 * ROW_BYTES
total = scales + ROW_BYTES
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

# Adds the squares of what is left of the equation at `row`, over the pivots, to `total`.
.procedure add_leverage(scalar row)
    .scalar rest(UNKNOWNS), sum_low, sum_high
    .for k, 0, UNKNOWNS                     # those beyond the motion's are not used
        set rest(k), lw(row + 4 * k)
        .for j, 0, k
            .scalar known
            multiply known, rest(j), lw(cell(k, j))
            set rest(k), rest(k) - known
        .endfor
        sw rest(k), (4 * k)(row)
    .endfor
    set sum_low, lw(total)
    set sum_high, lw(total + 4)
    for.plain at, 0, 4 * lw(motion), 4
        .scalar term, low, high, carry
        multiply term, lw(row + at), lw(scales + at)
        set term, max(min(term, (1 << 26) - 1), -(1 << 26))
        wide_product low, high, term, term
        set sum_low, sum_low + low
        sltu carry, sum_low, low
        set sum_high, sum_high + high + carry
    end
    sw sum_low, total
    sw sum_high, total + 4
.endprocedure

# The root mean square of the errors that the fit's own variance leaves at the corners, in units / 256.
.procedure predicted_error(scalar places) -> scalar result
    shift = max(bits_needed(places, 8) - 8 + lw(normal_zoom) - 15, 0)
    sw $zero, total
    sw $zero, total + 4
    for corner, places, places + 32, 8
        one = 32768 >> shift
        u = lw(corner) >> (8 - lw(normal_zoom) + shift)
        v = lw(corner + 4) >> (8 - lw(normal_zoom) + shift)
        along = u * one >> 8
        across = v * one >> 8
        .for axis, 0, 2
            row = work + ROW_BYTES * axis
            sw one * one >> 10, row + 4 * axis
            sw $zero, row + 4 - 4 * axis
            sw along, row + 8 + 4 * axis
            sw axis == 0 ? -across : across, row + 12 - 4 * axis
            sw along, row + 16 + 4 * axis
            sw axis == 0 ? across : -across, row + 20 - 4 * axis
            sw (axis == 0 ? u : v) * u >> 8, row + 24
            sw (axis == 0 ? u : v) * v >> 8, row + 28
        .endfor
        call add_leverage(work)
        call add_leverage(work + ROW_BYTES)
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

# Whether the inliers are about the tolerance from one line, or for a similarity from one point.
.procedure is_collinear -> scalar result
    reach = lw(tolerance) << lw(normal_zoom)
    last = 5 - 2 * (lw(motion) == MOTION_SIMILARITY)
    set result, lw(cell(last, last)) <= product(lw(cell(0, 0)) >> 2, reach * reach) + 1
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

    for k, 0, lw(motion)
        sw (1 << 28) // whole_root(lw(cell(k, k))), scales + 4 * k
    end
    call corner_rays
    call place_corners(corners, 1)
    call place_corners(seen, 0)
    sw predicted_error(corners), error
    for at, 0, 32, 4
        axis = at & 4
        from = lw(axis + (origin + 4 * pair.frame_x)) << 8
        .assert sift.image_height == sift.image_width + 4, "the frame's sides follow each other"
        place = min(max(lw(seen + at) + from, 0), lw(axis + sift.image_width) << (8 + lw(frame_shift))) - from
        sw place, seen(at)
        sw lw(corners + at) + from, corners(at)
    end
    set against, 0
    if lw(error) >> 8 >= lw(max_error) and predicted_error(seen) >> 8 >= lw(max_error)
        set against, UNCERTAIN
    end
.endprocedure
