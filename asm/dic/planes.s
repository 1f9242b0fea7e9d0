# The reference's planes, and sums of products with them.

.include "lib/products.s"
.include "lib/wide.s"
.include "layout.inc"

.data
.align 4
planes_row:         .word 0                 # first_row of the round whose planes the PEs hold
offset_bits:        .word 0                 # a place in the subset counts in units of 2^this in its planes
.text

pe_row = v15                                # from the centre

.macro first_round
    negu first_row, half
.endmacro

.macro next_round again
    addu first_row, first_row, row_count
    slt $at, half, first_row
    beqz $at, again
    nop
.endmacro

# Starts the round at first_row, and makes its planes unless the PEs hold them.
# Out: row_count; pe_row; the condition .lt in the PEs that have a row.
.routine open_round
    SOURCE_PITCH = MAX_SUBSET + 4
    x_factor = $t1
    x_step = $t2
    y_factor = v1
    has_row = v2
    .function gradient(axis) = v(3 + axis)
    .function plane(n) = [$s1 + n * PITCH]

    subu $t0, half, first_row
    addiu $t0, $t0, 1
    at_most row_count, $t0, PES
    vadd pe_row, id, first_row              || lw $t0, planes_row
    vcmp id, row_count                      || beq $t0, first_row, done
    sw first_row, planes_row

    addu $t0, centre_y, first_row
    addiu $t0, $t0, -2
    multu $t0, width
    lw $t1, reference
    one_record_per_pe row_count, 0, 0
    addiu $t0, subset, 4
    dmaset LENGTH, $t0
    sll $t3, width, 1
    dmaset STRIDE, $t3
    mflo $t0
    addu $t0, $t0, centre_x
    subu $t0, $t0, half
    addiu $t0, $t0, -2
    sll $t0, $t0, 1
    addu $t0, $t0, $t1
    .for row, 0, 5
        li $t1, STRIP + row * SOURCE_PITCH
        dmaload $t0, $t1
        addu $t0, $t0, $t3
    .endfor

    lw $t0, offset_bits
    lui x_step, 1
    srlv x_step, x_step, $t0
    mult x_step, half
    srl $t0, x_step, 1
    vmul y_factor, pe_row, $t0              || mflo x_factor
    vmov has_row, 0                           || negu x_factor, x_factor
    vmov.lt has_row, 1                        || move $s1, subset
    li $t3, PITCH
    subu $t3, $t3, subset
    at_most $t0, $t3, PRODUCT_GROUP - 1
    loop $t0, padded
    .for n, 0, FIXED_PLANES + 1
        vmov plane(n), 0
    .endfor
    addiu $s1, $s1, 1
padded:
    li $s1, 0
    dmawait 0
    here = [$s1 + STRIP + 2 * SOURCE_PITCH + 2]
    loop subset, done
    .for axis, 0, 2
        along = axis == 0 ? 1 : SOURCE_PITCH
        vmov gradient(axis):plane(3 * axis), 0
        vsub.mul.r.h acc, [here + along], [here - along], 16384
        vsub.mac.h.lt gradient(axis):plane(3 * axis), [here + 2 * along], [here - 2 * along], -2048
    .endfor
    vmov plane(REFERENCE_PLANE), 0
    vmul.r.h.lt plane(REFERENCE_PLANE), here, 24576
    vmov plane(ONES_PLANE), has_row
    vmov plane(WARPED_PLANE), 0
    .for axis, 0, 2
        vmul.r.h plane(3 * axis + 1), gradient(axis), x_factor
        vadd.mul.r.h plane(3 * axis + 2), gradient(axis), gradient(axis), y_factor
    .endfor
    addu x_factor, x_factor, x_step
    addiu $s1, $s1, 1
done:
    return_from $ra
.endroutine

# Adds the products of the plane at $a0 with the first $a1 planes to the totals from $a2 on.
.routine multiply_planes
    factors = $s1
    plane = $s2
    totals = $s3
    li $t0, 0
group:
    addu factors, $a0, $t0
    move plane, $t0
    move totals, $a2
    add_products factors, plane, PITCH, totals, $a1
    addiu $t0, $t0, PRODUCT_GROUP
    slt $at, $t0, subset
    bnez $at, group
    nop
    return_from $ra
.endroutine

# Out: `wide`, the sum of each fixed plane's product with each. Goes on to invert_hessian.
.routine prepare_reference
    move $s5, $ra
    sw half, wide
    sw $zero, wide + 4
    la $a0, wide
    jal count_bits
    li $a1, 1
    sw $v0, offset_bits
    sw subset, planes_row
    first_round
round_of_rows:
    call open_round
    li $a0, 0
    li $a1, FIXED_PLANES
    li $a2, TOTALS
factor:
    call multiply_planes
    addiu $a0, $a0, PITCH
    sltiu $at, $a0, FIXED_PLANES * PITCH
    bnez $at, factor
    addiu $a2, $a2, FIXED_PLANES * TOTAL_WORDS
    next_round round_of_rows

    li $s1, TOTALS
    la $a0, wide
    jal collect_totals
    li $a1, FIXED_PLANES * FIXED_PLANES
    j invert_hessian
    nop
.endroutine
