# Interpolates the target at the warped subset. Each PE loads the strip of the spline that its row crosses: the
# rectangle around it. Places are in pixels / 65536, and come in pairs, of x and y.

.include "planes.s"

STEEPEST = 16                               # no gradient of a warp reaches this, a power of two

# The pixels that a strip needs along an axis, for a piece of a row whose places change by `along`.
.function strip_pixels(along, length) = (abs(along) * (length - 1) + 65535 >> 16) + 4

# Gives `products`: the sums of the warped plane's products with each plane, itself the last. It fails if the warp
# leaves the image, or is beyond reason.
.procedure warp_target -> scalar is_in_view
    .scalar centre(2), along(2), across(2), length
    set is_in_view, 1
    .for axis, 0, 2
        whole = lw(in_start(axis == 0 ? start.x : start.y)) + lw(in_start(start.shift) + 4 * axis)
        set centre(axis), (whole << 16) + (lw(warp(axis, 0)) >> 4)
        set along(axis), lw(warp(axis, 1)) >> 4
        set across(axis), lw(warp(axis, 2)) >> 4
        steep_along = abs(along(axis))
        steep_across = abs(across(axis))
        reach = half * (steep_along + steep_across)
        limit = lw(axis == 0 ? image_width : image_height) - 2
        set is_in_view, is_in_view & ((steep_along | steep_across) < STEEPEST * 65536)
        set is_in_view, is_in_view & (centre(axis) - reach >> 16 > 0) & (centre(axis) + reach >> 16 < limit)
    .endfor
    if not is_in_view
        return
    end

    # The strip around a long row at a slant is too large, so such a row is taken in pieces.
    set length, side
    while strip_pixels(along(0), length) * strip_pixels(along(1), length) > STRIP_WORDS
        set length, length + 1 >> 1
    end
    for first_row, -half, half + 1, PES
        .scalar column
        if lw(planes_row) != first_row
            call make_planes(first_row)
        end
        set column, 0
        do
            .scalar place(2)
            .for axis, 0, 2
                set place(axis), centre(axis) + along(axis) * (column - half) + across(axis) * first_row
            .endfor
            call warp_piece(place, along, across, rows_from(first_row), column, min(length, side - column))
            set column, column + length
        until column >= side
        call multiply_planes(WARPED_PLANE * PITCH, FIXED_PLANES + 1, TOTALS)
    end
    call collect_totals(TOTALS, products, FIXED_PLANES + 1)
.endprocedure

# Fills `length` columns of the warped plane. `first` is the place of the first of them in PE 0.
.procedure warp_piece(scalar first(2), along(2), across(2), rows, column, length)
    .scalar least(2), place(2)              # the piece's least in PE 0; the current one, counted from the least
    .vector row_fraction(2)                 # of the least in this PE
    .for axis, 0, 2
        set place(axis), -along(axis) * (length - 1) & along(axis) >> 31
        set least(axis), first(axis) - place(axis)
        vmul acc, id, across(axis)
        vmac row_fraction(axis), least(axis), 1
    .endfor

    strip_width = strip_pixels(along(0), length)
    rectangle strip_width, strip_pixels(along(1), length), 2 * width
    deal 0, strip_width, 0
    origin = lw(spline) - 2 * (width + 1)   # the spline needs one pixel before a place
    .scalar destination, next_pe
    set destination, in_pe(0, STRIP)
    set next_pe, in_pe(1, 0)
    repeat.compact rows, 1
        dmaload origin + 2 * ((least(1) >> 16) * width + (least(0) >> 16)), destination
        set least(0), least(0) + across(0)
        set least(1), least(1) + across(1)
        set destination, destination + next_pe
    end
    vcmp id, rows
    dmawait 0

    # About 50 cycles a pixel.
    repeat.compact length, 1
        .vector fraction(2), carry(2), index, x_weight(4), y_weight(4), line(4)
        .scalar corner
        .for axis, 0, 2
            vadd.u fraction(axis), row_fraction(axis), place(axis)
            vmac.h carry(axis), v0, 0
        .endfor
        set corner, (place(1) >> 16) * strip_width + (place(0) >> 16)
        vmul acc, carry(1), strip_width
        vmac index, carry(0), 1
        spline_weights x_weight, fraction(0)
        spline_weights y_weight, fraction(1)
        .for row, 0, 4
            weigh_four line(row), [strip + corner + index], x_weight
            set corner, corner + strip_width
        .endfor
        vadd.u.mul.r.h acc, y_weight(0), y_weight(0), line(0)
        vadd.u.mac acc, y_weight(1), y_weight(1), line(1)
        vadd.u.mac acc, y_weight(2), y_weight(2), line(2)
        vadd.u.mac.h.s.lt [planes + WARPED_PLANE * PITCH + column], y_weight(3), y_weight(3), line(3)
        set column, column + 1
        set place(0), place(0) + along(0)
        set place(1), place(1) + along(1)
    end
.endprocedure

# With s = 1 - t, the weights are s^3, 6 - 6 t - 2 s^3 + t^3, 6 t + s^3 - 2 t^3 and t^3. They are unsigned, / 8192.
.macro spline_weights weight, t
    .vector s, six_t
    vxor s, t, 0xffff
    cube weight(0), s
    cube weight(3), t
    vmul.u.r.h six_t, t, 6 * 8192
    vsub.u.mul acc, six_t, 6 * 8192, -1
    vmac acc, weight(0), -2
    vmac weight(1), weight(3), 1
    vsub.u acc, six_t, weight(3)
    vsub.mac weight(2), weight(0), weight(3), 1
.endmacro

.macro cube result, t
    .vector square, coarse
    vmul.u.cu.h square, t, t
    vmul.u.r.h coarse, t, 8192
    vmul.r.h.cu result, coarse, square
.endmacro

.macro weigh_four result, first, weight
    vmul.r.h.cu acc, first, weight(0)
    vmac.cu acc, [first + 1], weight(1)
    vmac.cu acc, [first + 2], weight(2)
    vmac.h.cu result, [first + 3], weight(3)
.endmacro
