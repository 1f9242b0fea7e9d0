# The object's outline in the frame, and whether a camera could have seen it so.

.include "refit.s"

.function term(k) = lw(model + 4 * k)

.procedure place_corners
    for corner, 0, 32, 8
        .scalar row                         # the weight is 16384 w, and a numerator is u w / 4
        x = (lw(corner + object_outline) - origin_at(pair.object_x)) << 6
        y = (lw(corner + (object_outline + 4)) - origin_at(pair.object_y)) << 6
        weight = dot(term(WX), x, term(WY), y) + (term(W1) >> 2)
        set row, model
        for axis, 0, 8, 4
            numerator = dot(lw(row + 4 * UX), x, lw(row + 4 * UY), y) + (lw(row) >> (18 - log2(SHIFT_UNIT)))
            place = quotient(numerator, weight) + (lw(axis + (origin + 4 * pair.frame_x)) >> 8)
            at = corner + axis
            sw place, corners(at)
            set row, row + 4 * V1
        end
    end
.endprocedure

# At every corner the outline must turn clockwise, and be thicker than twice the tolerance. That leaves out whatever is
# mirrored, not convex, or collapsed. Edges are in units / 32.
.procedure check_outline
    .scalar last_x, last_y, last_length
    set last_x, 0
    set last_y, 0
    set last_length, 0
    for step, 0, 40, 8                      # the first edge comes again at the end
        from = step & 24
        to = (step + 8) & 24
        x = (lw(to + corners) - lw(from + corners)) >> 3
        y = (lw(to + (corners + 4)) - lw(from + (corners + 4))) >> 3
        length = abs(x) + abs(y)
        least = dot(length + last_length, lw(tolerance) << 6, 0, 0) + 1
        if step != 0 and dot(last_x, y, -last_y, x) <= least
            halt
        end
        set last_x, x
        set last_y, y
        set last_length, length
    end
.endprocedure
