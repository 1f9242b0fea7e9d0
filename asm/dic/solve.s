# The small solves, on the control unit. Numbers are / 2^20, and wrap at 32 bits.

.include "lib/wide.s"
.include "layout.inc"

LEAST_PIVOT = ONE / 512
TOLERANCE = round(0.001 * ONE)
STRICT_STEPS = 10
ROW_BYTES = 4 * (PARAMETERS + 1)

.data
.align 4
wide:               .space 8 * FIXED_PLANES * FIXED_PLANES
plane_sums:         .space 4 * (FIXED_PLANES + 1)
hessian:            .space PARAMETERS * ROW_BYTES   # then its inverse; a last column has the reference
common_shift:       .word 0                 # that has brought these into 32 bits
reference_shift:    .word 0                 # and the further one of reference_deviation
reference_deviation: .word 0
residuals:          .space 4 * PARAMETERS
increment:          .space 4 * PARAMETERS
.text

# result = a b / ONE. Changes $at.
.macro product result, a, b
    mult a, b
    mflo $at
    srl $at, $at, 20
    mfhi result
    sll result, result, 12
    or result, result, $at
.endmacro

# Turns $a1 sums of products at $a0 into covariances times the square of the pixels. In: $a2, their factor's sum.
.routine centre_products
    pixels = $t0
    lw pixels, plane_sums + 4 * ONES_PLANE
    li $t1, 0
    loop $a1, done
    lw $t2, 0($a0)
    lw $t3, 4($a0)
    lw $t4, plane_sums($t1)
    multu $t2, pixels
    addiu $t1, $t1, 4
    mflo $t2
    mfhi $v0
    multu $t3, pixels
    mflo $t3
    mult $t4, $a2
    addu $t3, $t3, $v0
    addiu $a0, $a0, 8
    mflo $t4
    sltu $at, $t2, $t4
    subu $t2, $t2, $t4
    sw $t2, -8($a0)
    mfhi $t4
    subu $t3, $t3, $t4
    subu $t3, $t3, $at
    sw $t3, -4($a0)
done:
    return_from $ra
.endroutine

# In: $a0, a wide variance. Out: $v1, its root, 14 or 15 bits, after common_shift + 2 $t5 bits have been dropped.
# Gives up on the subset if that is zero.
.routine take_deviation
    move $t6, $ra
    jal count_bits
    li $a1, 1
    beqz $v0, finish_point
    lw $t0, common_shift
    addiu $t5, $v0, -28
    subu $t5, $t5, $t0
    sra $t5, $t5, 1
    sll $v0, $t5, 1
    addu $v0, $v0, $t0
    jal narrow_numbers
    la $a2, increment
    lw $t0, increment
    li $v1, 0
    .for n, 0, 15
        ori $t1, $v1, 0x4000 >> n
        sll $t2, $v1, 15 - n
        li $t3, 1 << (28 - 2 * n)
        addu $t2, $t2, $t3
        sltu $at, $t0, $t2
        bnez $at, tried
        nop
        subu $t0, $t0, $t2
        move $v1, $t1
    tried:
    .endfor
    return_from $t6
.endroutine

# In: `wide`, from prepare_reference; $s5, the link.
.routine invert_hessian
    row = $s0
    other = $s4
    pivot = $t7                             # its column's offset
    bits = $t8
    .function covariances(n) = wide + 8 * FIXED_PLANES * n

    .for n, 0, FIXED_PLANES
        lw $t0, covariances(n) + 8 * ONES_PLANE
        sw $t0, plane_sums + 4 * n
    .endfor
    li bits, 0
    li row, 0
centre:
    sll $a0, row, log2(8 * FIXED_PLANES / 4)
    addiu $a0, $a0, wide
    li $a1, PARAMETERS + 1
    jal centre_products
    lw $a2, plane_sums(row)
    sltiu $at, row, 4 * PARAMETERS
    beqz $at, centred
    addiu row, row, 4
    addiu $a0, $a0, -8 * (PARAMETERS + 1)
    jal count_bits
    li $a1, PARAMETERS
    slt $at, bits, $v0
    beqz $at, centre
    nop
    b centre
    move bits, $v0

    # The Hessian stays under 2, and the reference's variance under 512.
centred:
    la $a0, covariances(REFERENCE_PLANE) + 8 * REFERENCE_PLANE
    jal count_bits
    li $a1, 1
    addiu bits, bits, -21
    addiu $v0, $v0, -29
    slt $at, bits, $v0
    beqz $at, scaled
    nop
    move bits, $v0
scaled:
    jal take_deviation
    sw bits, common_shift
    sw $t5, reference_shift
    sw $v1, reference_deviation
    move $v0, bits
    li $a1, PARAMETERS + 1
    la $a2, hessian
    .for n, 0, PARAMETERS
        jal narrow_numbers
        la $a0, covariances(n)
    .endfor

    # Gauss-Jordan, in place
    la row, hessian
    li pivot, 0
eliminate:
    addu $t1, row, pivot
    lw $t0, 0($t1)
    slti $at, $t0, LEAST_PIVOT
    bnez $at, finish_point
    li $t2, -1
    divu $t2, $t0
    li $t0, ONE
    sw $t0, 0($t1)
    mflo $t2
    sll $t2, $t2, 8
    .for n, 0, PARAMETERS
        lw $t0, 4 * n + 0(row)
        product $t0, $t0, $t2
        sw $t0, 4 * n + 0(row)
    .endfor
    la other, hessian
subtract:
    beq other, row, subtracted
    addu $t1, other, pivot
    lw $t2, 0($t1)
    sw $zero, 0($t1)
    .for n, 0, PARAMETERS
        lw $t0, 4 * n + 0(row)
        lw $t1, 4 * n + 0(other)
        product $t0, $t0, $t2
        subu $t1, $t1, $t0
        sw $t1, 4 * n + 0(other)
    .endfor
subtracted:
    sltiu $at, other, hessian + (PARAMETERS - 1) * ROW_BYTES
    bnez $at, subtract
    addiu other, other, ROW_BYTES
    addiu pivot, pivot, 4
    sltiu $at, pivot, 4 * PARAMETERS
    bnez $at, eliminate
    addiu row, row, ROW_BYTES

    lw $t0, common_shift
    lw $t1, reference_deviation
    lw $t2, reference_shift
    sw $t0, texture_scale
    negu $t2, $t2
    srlv $t0, $t1, $t2
    multu $t0, $t1
    .for n, 0, PARAMETERS
        lw $t0, hessian + 4 * n
        lw $t1, hessian + 3 * ROW_BYTES + 4 * n
        sw $t0, texture_rows + 4 * n
        sw $t1, texture_rows + 4 * (PARAMETERS + n)
    .endfor
    mflo $t0
    srlv $t0, $t0, $t2
    sw $t0, texture_variance
    return_from $s5
.endroutine

# One step of Gauss-Newton. In: `wide`, from warp_target. Out: warp, correlation; $v0, 1 if the step was small.
.routine update_warp
    deviation = $t7
    gain = $t8
    shift = $t9
    is_small = $s0

    move $s5, $ra
    lw $a2, wide + 8 * ONES_PLANE
    la $a0, wide
    li $a1, FIXED_PLANES + 1
    jal centre_products
    sw $a2, plane_sums + 4 * WARPED_PLANE
    jal take_deviation
    la $a0, wide + 8 * WARPED_PLANE
    lw $t0, common_shift
    move deviation, $v1
    lw gain, reference_deviation
    lw shift, reference_shift
    multu gain, deviation
    addu $v0, $t0, $t5
    la $a0, wide
    la $a2, residuals
    mflo $t6
    sll gain, gain, 16
    divu gain, deviation
    jal narrow_numbers
    li $a1, PARAMETERS
    addu $v0, $v0, shift
    jal narrow_numbers
    li $a1, 1
    mflo gain
    lw $t0, increment                       # the covariance of the two subsets
    srl $t6, $t6, 15
    div $t0, $t6
    negu shift, shift
    sll gain, gain, 4
    srlv gain, gain, shift
    mflo $t0
    sw $t0, correlation

    .function residual(n) = n == 0 ? $a0 : n == 1 ? $a1 : n == 2 ? $a2 : n == 3 ? $a3 : n == 4 ? $v0 : $v1
    .for n, 0, PARAMETERS
        lw $t0, residuals + 4 * n
        lw $t1, hessian + n * ROW_BYTES + 4 * PARAMETERS
        product $t0, $t0, gain
        subu residual(n), $t0, $t1
    .endfor
    lw $t0, iterations
    li $t5, TOLERANCE
    sltiu $t0, $t0, STRICT_STEPS
    bnez $t0, strict
    nop
    li $t5, 16 * TOLERANCE
strict:
    sll $t6, $t5, 1
    li $t0, PARAMETERS
    la $t3, hessian
    la $t4, increment
    li is_small, 1
    lw $t1, 0($t3)
    loop $t0, solved
    li $t2, 0
    .for n, 0, PARAMETERS
        mult $t1, residual(n)
        following = n == PARAMETERS - 1 ? ROW_BYTES : 4 * (n + 1)
        lw $t1, following + 0($t3)
        mflo $at
        srl $at, $at, 20
        addu $t2, $t2, $at
        mfhi $at
        sll $at, $at, 12
        addu $t2, $t2, $at
    .endfor
    sw $t2, 0($t4)
    addu $t2, $t2, $t5
    sltu $t2, $t2, $t6
    and is_small, is_small, $t2
    addiu $t3, $t3, ROW_BYTES
    addiu $t4, $t4, 4
solved:
    call compose_warp
    jr $s5
    move $v0, is_small
.endroutine

# Follows the increment's inverse by the warp.
.routine compose_warp
    xx = $a0
    xy = $a1
    yx = $a2
    yy = $a3
    reciprocal = $t5

    lw $t0, offset_bits
    li $t4, ONE
    .for n, 0, 4
        entry = n == 0 ? xx : n == 1 ? xy : n == 2 ? yx : yy
        lw entry, increment + 4 * (1 + n + n // 2)
    .endfor
    srav xx, xx, $t0
    srav xy, xy, $t0
    srav yx, yx, $t0
    srav yy, yy, $t0
    addu xx, xx, $t4
    addu yy, yy, $t4

    # The determinant is 1 + e, and its reciprocal close to 1 - e + e^2.
    product $t0, xx, yy
    product $t1, xy, yx
    subu $t0, $t0, $t1
    subu $t0, $t0, $t4
    product reciprocal, $t0, $t0
    subu reciprocal, reciprocal, $t0
    addu reciprocal, reciprocal, $t4
    .for axis, 0, 2
        by_x = $t2
        by_y = $t3
        lw $t6, warp + 12 * axis + 4
        lw $t7, warp + 12 * axis + 8
        lw $t8, increment
        lw $t9, increment + 12
        lw $t4, warp + 12 * axis
        product $t0, $t6, yy
        product $t1, $t7, yx
        subu $t0, $t0, $t1
        product by_x, $t0, reciprocal
        product $t0, $t7, xx
        product $t1, $t6, xy
        subu $t0, $t0, $t1
        product by_y, $t0, reciprocal
        product $t0, by_x, $t8
        product $t1, by_y, $t9
        subu $t4, $t4, $t0
        subu $t4, $t4, $t1
        sw $t4, warp + 12 * axis
        sw by_x, warp + 12 * axis + 4
        sw by_y, warp + 12 * axis + 8
    .endfor
    return_from $ra
.endroutine
