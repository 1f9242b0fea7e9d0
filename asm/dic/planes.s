# The reference's planes, and sums of products with them. An array with too few PEs takes a subset's rows in rounds.

.include "lib/transfers.inc"
.include "layout.inc"

SOURCE_PITCH = MAX_SUBSET + 4

.data
.align 4
planes_row:         .word 0                 # the first row of the round whose planes the PEs hold
offset_bits:        .word 0                 # a place in the subset counts in units of 2^this in the planes
.text

# Of the round that starts at this row, counted from the centre.
.function rows_from(first_row) = min(half + 1 - first_row, PES)

# Each PE gets its row of the reference, and two more pixels on every side.
.procedure request_reference(scalar first_row)
    record_in_each_pe rows_from(first_row), side + 4, 2 * width
    corner = (lw(in_start(start.y)) + first_row - 2) * width + lw(in_start(start.x)) - half - 2
    .scalar address
    set address, lw(reference) + 2 * corner
    .for row, 0, 5
        dmaload address, STRIP + row * SOURCE_PITCH
        set address, address + 2 * width
    .endfor
.endprocedure

.procedure make_planes(scalar first_row)
    .vector row, y_factor, has_row
    .scalar x_factor
    sw first_row, planes_row
    call request_reference(first_row)
    for.plain column, side, min(side + PRODUCT_GROUP - 1, PITCH)
        .for n, 0, FIXED_PLANES + 1
            vmov [planes + n * PITCH + column], 0
        .endfor
    end

    x_step = 65536 >> lw(offset_bits)
    set x_factor, -half * x_step
    vadd row, id, first_row
    vmul y_factor, row, x_step >> 1         # halved to fit 16 bits
    vcmp id, rows_from(first_row)
    vmov has_row, 0
    vmov.lt has_row, 1
    dmawait 0
    for.compact column, 0, side
        .function plane(n) = [planes + n * PITCH + column]
        here = [strip + 2 * SOURCE_PITCH + 2 + column]
        .for axis, 0, 2
            .vector gradient
            along = axis == 0 ? 1 : SOURCE_PITCH
            vmov gradient:plane(3 * axis), 0
            vsub.mul.r.h acc, [here + along], [here - along], 16384
            vsub.mac.h.lt gradient:plane(3 * axis), [here + 2 * along], [here - 2 * along], -2048
            vmul.r.h plane(3 * axis + 1), gradient, x_factor
            vadd.mul.r.h plane(3 * axis + 2), gradient, gradient, y_factor
        .endfor
        vmov plane(REFERENCE_PLANE), 0
        vmul.r.h.lt plane(REFERENCE_PLANE), here, 24576
        vmov plane(ONES_PLANE), has_row
        vmov plane(WARPED_PLANE), 0
        set x_factor, x_factor + x_step
    end
.endprocedure

# Adds the products of the plane at an address with the first `count` planes to the totals from `first_total` on.
.procedure multiply_planes(scalar plane, count, first_total)
    for column, 0, side, PRODUCT_GROUP
        add_products plane + column, column, PITCH, first_total, count
    end
.endprocedure
