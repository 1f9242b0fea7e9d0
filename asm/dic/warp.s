# Interpolates the target at the warped subset. Out: `wide`, the sum of its product with each plane, itself the last.
#
# Each PE loads the strip of the spline that its row crosses. Places are in pixels / 65536.

.include "planes.s"

.data
.align 4
# For each axis: a place's change along a row and from row to row, the least place in the centre's row, the distance
# from that to the row's first place, and the pixels of a strip.
AXIS_ALONG = 0
AXIS_ACROSS = 4
AXIS_LEAST = 8
AXIS_START = 12
AXIS_PIXELS = 16
AXIS_BYTES = 20
axes:               .space 2 * AXIS_BYTES
.text

.function axis_word(axis, offset) = axes + axis * AXIS_BYTES + offset
.function row_fraction(axis) = v(16 + axis)             # of the row's least place
.function row_fraction_after(axis) = v(18 + axis)       # the same + 1

.routine warp_target
    move $s5, $ra
    .for axis, 0, 2
        lw $t1, warp + 12 * axis + 4
        lw $t2, warp + 12 * axis + 8
        lw $t0, warp + 12 * axis
        sra $t1, $t1, 4
        sra $t2, $t2, 4
        sw $t1, axis_word(axis, AXIS_ALONG)
        sw $t2, axis_word(axis, AXIS_ACROSS)
        sra $t3, $t1, 31
        xor $t4, $t1, $t3
        subu $t4, $t4, $t3
        multu $t4, half
        sra $t5, $t2, 31
        xor $t6, $t5, $t2
        subu $t6, $t6, $t5
        or $t5, $t6, $t4
        srl $t5, $t5, 17                    # a gradient of 2 is no deformation any more
        bnez $t5, finish_point
        sra $t0, $t0, 4
        lw $t1, start_shift + 4 * axis
        lw $t7, axis == 0 ? image_width : image_height
        mflo $t4
        multu $t6, half
        addu $t1, $t1, axis == 0 ? centre_x : centre_y
        sll $t1, $t1, 16
        addu $t0, $t0, $t1
        subu $t1, $t0, $t4
        sw $t1, axis_word(axis, AXIS_LEAST)
        mflo $t6
        subu $t1, $t1, $t6
        sra $t1, $t1, 16
        blez $t1, finish_point
        addu $t0, $t0, $t4
        addu $t0, $t0, $t6
        sra $t0, $t0, 16
        addiu $t7, $t7, -2
        slt $t0, $t0, $t7
        beqz $t0, finish_point
        sll $t4, $t4, 1
        and $t3, $t3, $t4
        sw $t3, axis_word(axis, AXIS_START)
        addiu $t4, $t4, -1
        sra $t4, $t4, 16
        addiu $t4, $t4, 5
        sw $t4, axis_word(axis, AXIS_PIXELS)
    .endfor
    lw $t0, axis_word(0, AXIS_PIXELS)
    multu $t0, $t4
    mflo $t0
    sltiu $t0, $t0, STRIP_WORDS + 1
    beqz $t0, finish_point
    first_round

round_of_rows:
    call open_round
    call request_strips
    call interpolate_row
    li $a0, WARPED_PLANE * PITCH
    li $a1, FIXED_PLANES + 1
    jal multiply_planes
    li $a2, TOTALS
    next_round round_of_rows
    li $s1, TOTALS
    la $a0, wide
    li $a1, FIXED_PLANES + 1
    j collect_totals
    move $ra, $s5
.endroutine

.routine request_strips
    .function place(axis) = axis == 0 ? $t4 : $t5
    .function change(axis) = axis == 0 ? $t6 : $t7
    rows_left = $a0
    pe = $a1
    base = $a2

    .for axis, 0, 2
        lw change(axis), axis_word(axis, AXIS_ACROSS)
        lw place(axis), axis_word(axis, AXIS_LEAST)
        lw $t1, axis_word(axis, AXIS_PIXELS)
        mult change(axis), first_row
        .if axis == 0
            dmaset LENGTH, $t1
            dmaset ROW_STEP, $t1
        .else
            dmaset ROWS, $t1
        .endif
        mflo $t0
        addu place(axis), place(axis), $t0
        vmul acc, id, change(axis)          || lui $t0, 1
        vmac row_fraction(axis), place(axis), 1
        vmac row_fraction_after(axis), 1, 1 || subu place(axis), place(axis), $t0
    .endfor
    sll $t0, width, 1
    dmaset STRIDE, $t0
    dmaset ROW_PE, $zero
    dmaset RUN, $zero
    lw base, spline
    move rows_left, row_count
    li pe, STRIP
    lui $a3, 1
strip:
    sra $t1, place(1), 16
    multu $t1, width
    sra $t0, place(0), 16
    mflo $t1
    addu $t0, $t0, $t1
    sll $t0, $t0, 1
    addu $t0, $t0, base
    dmaload $t0, pe
    addu place(0), place(0), change(0)
    addu place(1), place(1), change(1)
    addiu rows_left, rows_left, -1
    bnez rows_left, strip
    addu pe, pe, $a3
    return_from $ra
.endroutine

# About 55 cycles a pixel. With s = 1 - t, the four weights are s^3, 6 - 6 t - 2 s^3 + t^3, 6 t + s^3 - 2 t^3 and t^3,
# / 8192.
.routine interpolate_row
    .function place(axis) = axis == 0 ? $t4 : $t5       # from the row's least
    .function change(axis) = axis == 0 ? $t6 : $t7
    strip_width = $t8
    corner = $s1
    column = $s2
    .function fraction(axis, side) = v(1 + 2 * axis + side)     # t, s
    .function square(axis, side) = v(5 + 2 * axis + side)
    .function coarse(axis, side) = v(20 + 2 * axis + side)
    .function line(axis) = v(24 + axis)
    .function carry(axis) = v(9 + axis)
    index = v11
    .function weight(axis, n) = axis == 0 ? v(1 + n) : v(28 + n)
    .function along(n) = v(5 + n)

    .for axis, 0, 2
        lw place(axis), axis_word(axis, AXIS_START)
        lw change(axis), axis_word(axis, AXIS_ALONG)
    .endfor
    lw strip_width, axis_word(0, AXIS_PIXELS)
    li column, 0
    dmawait 0
    loop subset, done
    .for axis, 0, 2
        vadd.u fraction(axis, 0), row_fraction(axis), place(axis)   || srl axis == 0 ? $t0 : $t1, place(axis), 16
        vmac.h carry(axis), v0, 0
        moving = place(axis)
        vadd.mul fraction(axis, 1), row_fraction_after(axis), moving, -1    || addu moving, moving, change(axis)
    .endfor
    vmul.u.cu.h square(0, 0), fraction(0, 0), fraction(0, 0)        || multu $t1, strip_width
    .for n, 0, 4
        axis = n // 2
        side = n % 2
        vmul.u.r.h coarse(axis, side), fraction(axis, side), 8192
        .if n > 0
            vmul.u.cu.h square(axis, side), fraction(axis, side), fraction(axis, side)
        .endif
    .endfor
    vmul.u.r.h line(0), fraction(0, 0), 49152
    vmul.u.r.h line(1), fraction(1, 0), 49152
    vmul acc, carry(1), strip_width         || mflo $t1
    vmac index, carry(0), 1                 || addu corner, $t0, $t1
    .for n, 0, 4
        axis = n // 2
        side = n % 2
        vmul.r.h.cu weight(axis, 3 - 3 * side), coarse(axis, side), square(axis, side)
    .endfor
    .for axis, 0, 2
        vsub.u.mul acc, line(axis), 49152, -1
        vmac acc, weight(axis, 0), -2
        vmac weight(axis, 1), weight(axis, 3), 1
        vsub.u acc, line(axis), weight(axis, 3)
        vsub.mac weight(axis, 2), weight(axis, 0), weight(axis, 3), 1
    .endfor
    .for row, 0, 4
        vmul.r.h acc, [corner + STRIP + index], weight(0, 0)
        vmac acc, [corner + STRIP + 3 + index], weight(0, 3)
        vmac.cu acc, [corner + STRIP + 1 + index], weight(0, 1)
        vmac.cu.h along(row), [corner + STRIP + 2 + index], weight(0, 2)    || addu corner, corner, strip_width
    .endfor
    vadd.u.mul.r.h acc, weight(1, 0), weight(1, 0), along(0)
    vadd.u.mac acc, weight(1, 1), weight(1, 1), along(1)
    vadd.u.mac acc, weight(1, 2), weight(1, 2), along(2)
    vadd.u.mac.h.s.lt [column + WARPED_PLANE * PITCH], weight(1, 3), weight(1, 3), along(3) || addiu column, column, 1
done:
    return_from $ra
.endroutine
