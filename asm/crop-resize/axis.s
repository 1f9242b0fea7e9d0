# The places of a box's samples along one axis, in pixels / 65536. Sample i is at
#
#   low + floor((2 i + half) * length / (2 * intervals))
#
# which is stepped with a remainder, so that no error builds up. A reversed box has the same places, from the last.

PIXEL = 65536
OUTSIDE = -1                                # the place of a sample beyond the image

# An axis is a group of scalars, of which only the first two change.
AXIS_SCALARS = 8
PLACE = 0
REMAINDER = 1
STEP = 2
STEP_REMAINDER = 3
DIVISOR = 4
LOWEST = 5
HIGHEST = 6
LAST_PIXEL = 7

.procedure open_axis(scalar edges, side, count) -> scalar axis(AXIS_SCALARS)
    .scalar length, intervals, half
    place = axis(PLACE)
    step = axis(STEP)
    step_remainder = axis(STEP_REMAINDER)
    first_edge = lw(edges)
    second_edge = lw(edges + 4)
    mode = lw(sampling)
    set place, min(first_edge, second_edge)
    set length, abs(second_edge - first_edge)
    set axis(LAST_PIXEL), (side - 1) * PIXEL
    set axis(LOWEST), -0x80000000
    set axis(HIGHEST), 0x7fffffff
    set intervals, count
    set half, 0
    if mode == OFFSET_CORNERS
        set length, max(length, PIXEL)
        set half, 1
    elif mode == DEFAULT or mode == UNALIGN_CORNERS
        set axis(LOWEST), place
        set axis(HIGHEST), place + length
        set length, length + PIXEL
        if mode == UNALIGN_CORNERS
            set half, 1
            set place, place - PIXEL / 2
        end
    elif count > 1
        set intervals, count - 1
    elif mode == ALIGN_CORNERS
        set half, 1
    end

    divu length, intervals
    mflo step
    mfhi step_remainder
    if second_edge < first_edge
        set place, place + length
        set half, 2 * (intervals - count + 1) - half
        set step, -step
        if step_remainder != 0
            set step, step - 1
            set step_remainder, intervals - step_remainder
        end
    end
    set axis(REMAINDER), 0
    if half == 1
        set place, place + (step >> 1)
        set axis(REMAINDER), step_remainder + (intervals & -(step & 1))
    elif half == 2
        set place, place + step
        set axis(REMAINDER), 2 * step_remainder
    end
    set axis(DIVISOR), 2 * intervals
    set step_remainder, 2 * step_remainder
.endprocedure

.macro next_sample sample, axis
    set sample, min(max(axis(PLACE), axis(LOWEST)), axis(HIGHEST))
    set axis(REMAINDER), axis(REMAINDER) + axis(STEP_REMAINDER)
    carries = axis(REMAINDER) >= axis(DIVISOR)
    set axis(REMAINDER), axis(REMAINDER) - (axis(DIVISOR) & -carries)
    set axis(PLACE), axis(PLACE) + axis(STEP) + carries
    if (sample | axis(LAST_PIXEL) - sample) < 0
        set sample, OUTSIDE
    elif lw(nearest)
        set sample, (sample + PIXEL / 2) & -PIXEL
    end
.endmacro
