# The small solves, on the control unit.

.include "lib/wide.s"
.include "pixels.s"

CORDIC_STEPS = 20
.function cordic_gain(n) = n == 0 ? 1 : cordic_gain(n - 1) * sqrt(1 + pow(4, 1 - n))
.function guess(frame) = 2 * PI * frame * (0.21 + 0.07 * frame)

.data
.align 4
cordic_angles:
    .for n, 0, CORDIC_STEPS
        .word round(pow(2, 32) * atan2(1, pow(2, n)) / (2 * PI))
    .endfor
# Steps that grow, since even ones would be blind to shifts of twice their size.
first_guess:
    .for frame, 0, MAX_FRAMES
        .word round(pow(2, 29) * cos(guess(frame))), round(pow(2, 29) * sin(guess(frame)))
    .endfor

SUMS = FACTORS * PLANES
wide:               .space 8 * SUMS
sums:               .space 4 * SUMS         # by factor and plane, as in tiles.s
covariances:        .space 4 * 3
fitted:             .space 8 * MAX_FRAMES   # for each frame, the amplitudes of the cosine and the sine
units:              .space 8 * MAX_FRAMES   # the cosine and sine of its shift, / 16384
.text

.function sum_of(factor, plane) = sums + 4 * (factor * PLANES + plane)

.routine collect_sums
    li $s1, TOTALS
    la $a0, wide
    j collect_totals
    li $a1, SUMS
.endroutine

# 0.4 of the mean range, in which each pixel counts by its range. Pixels without fringes then hardly count.
.routine choose_least_range
    move $t9, $ra
    call collect_sums
    normalise_numbers sums, wide, 2, 30
    lw $t1, sums + 4
    lw $t0, sums
    beqz $t1, give_up
    sll $t2, $t1, 1
    srl $t1, $t1, 1
    addu $t1, $t1, $t2
    divu $t0, $t1
    mflo $t0
    addiu $t0, $t0, 1
    jr $t9
    sw $t0, least_range
.endroutine

# Least squares for y = a + b cos t + c sin t, for each frame's y.
# In: `wide`, the sums over t. Out: `fitted`, b and c on some common scale.
.routine fit_sinusoids
    link = $t9
    count = $s0
    cosines = $s4
    sines = $s5
    cursor = $t7
    offset = $t8

    move link, $ra
    normalise_numbers sums, wide, SUMS, 30
    lw count, sum_of(2, 2)
    lw cosines, sum_of(0, 2)
    lw sines, sum_of(1, 2)
    lw $t0, sum_of(0, 0)
    lw $t1, sum_of(1, 1)
    lw $t2, sum_of(0, 1)
    store_cross wide, $zero, count, $t0, cosines, cosines
    store_cross wide + 8, $zero, count, $t1, sines, sines
    store_cross wide + 16, $zero, count, $t2, cosines, sines
    normalise_numbers covariances, wide, 3, 30

    li $t0, MAX_FRAMES
    li cursor, 0
    li offset, 0
    loop $t0, centred
    lw $t1, sum_of(2, FACTORS)(offset)
    lw $t2, sum_of(0, FACTORS)(offset)
    lw $t3, sum_of(1, FACTORS)(offset)
    addiu offset, offset, 4
    store_cross wide, cursor, count, $t2, $t1, cosines
    store_cross wide + 8, cursor, count, $t3, $t1, sines
    addiu cursor, cursor, 16
centred:
    normalise_numbers fitted, wide, 2 * MAX_FRAMES, 30

    # The adjugate stands for the inverse, as only directions matter.
    cc = $t4
    ss = $t5
    cs = $t6
    lw cc, covariances
    lw ss, covariances + 4
    lw cs, covariances + 8
    store_cross wide, $zero, cc, ss, cs, cs
    slti $at, $v1, 256
    bnez $at, give_up
    li $t0, MAX_FRAMES
    li cursor, 0
    li offset, 0
    loop $t0, solved
    lw $t2, fitted(offset)
    lw $t3, fitted + 4(offset)
    addiu offset, offset, 8
    store_cross wide, cursor, ss, $t2, cs, $t3
    store_cross wide + 8, cursor, cc, $t3, cs, $t2
    addiu cursor, cursor, 16
solved:
    normalise_numbers fitted, wide, 2 * MAX_FRAMES, 30
    return_from link
.endroutine

# The weights that fit a pixel over the frames are the fits of "1 in this frame, 0 in the others".
.routine weigh_frames
    link = $gp
    cursor = $t7
    unit = $t8
    .function factor(n) = n == 0 ? $t1 : n == 1 ? $t2 : $t3

    move link, $ra
    li $t0, 2 * SUMS
    li cursor, 0
    loop $t0, cleared
    sw $zero, wide(cursor)
    addiu cursor, cursor, 4
cleared:
    # The products are / 2^24, so that their sums fit 32 bits.
    lw $t0, frame_count
    li cursor, 0
    li factor(2), UNIT
    loop $t0, summed
    lw factor(0), units(cursor)
    lw factor(1), units + 4(cursor)
    .for first, 0, FACTORS
        .for second, first, FACTORS + 1
            address = wide + 8 * (first * PLANES + second)
            base = second == FACTORS ? cursor : $zero
            mult factor(first), factor(second)
            lw $t5, address(base)
            mflo $t4
            sra $t4, $t4, 4
            addu $t4, $t4, $t5
            sw $t4, address(base)
            sra $t4, $t4, 31
            sw $t4, address + 4(base)
        .endfor
    .endfor
    addiu cursor, cursor, 8
summed:
    call fit_sinusoids

    # Their magnitudes add up to under 2^16, so that no fit overflows.
    li $t0, 2 * MAX_FRAMES
    li cursor, 0
    li $t2, 0
    loop $t0, measured
    lw $t1, fitted(cursor)
    addiu cursor, cursor, 4
    sra $at, $t1, 31
    xor $t1, $t1, $at
    srl $t1, $t1, 4
    addu $t2, $t2, $t1
measured:
    sw $t2, wide
    sw $zero, wide + 4
    la $a0, wide
    jal count_bits
    li $a1, 1
    addiu $v0, $v0, 4 - 16 - 1

    # The first frame's make each sum exactly zero, so that no background gets in.
    .for axis, 0, 2
        li $t0, MAX_FRAMES - 1
        li cursor, 8 + 4 * axis
        li $t2, 0
        loop $t0, rounded
        lw $t1, fitted(cursor)
        addiu cursor, cursor, 8
        srav $t1, $t1, $v0
        addiu $t1, $t1, 1
        sra $t1, $t1, 1
        sw $t1, weights - 8(cursor)
        subu $t2, $t2, $t1
    rounded:
        sw $t2, weights + 4 * axis
    .endfor
    return_from link
.endroutine

# Adds `value` where `sign` is 0, and takes it away where that is -1.
.macro add_signed total, value, sign
    xor value, value, sign
    subu value, value, sign
    addu total, total, value
.endmacro

# Turns each frame's vector at $a3 onto the x axis (CORDIC), and a unit vector the other way.
# Out: shifts, first_shift and units; $v0, the most that a shift has moved.
.routine find_shifts
    x = $t0
    y = $t1
    unit_x = $t2
    unit_y = $t3
    angle = $t4
    step = $t5
    sign = $t6
    cursor = $t7
    frames_left = $t8
    offset = $t9

    lw frames_left, frame_count
    li offset, 0
    li $v0, 0
frame:
    lw x, 0($a3)
    lw y, 4($a3)
    addiu $a3, $a3, 8
    li unit_x, round(pow(2, 28) / cordic_gain(CORDIC_STEPS))
    li unit_y, 0
    sra x, x, 2
    sra y, y, 2
    bgez x, facing
    li angle, 0
    negu x, x
    negu y, y
    negu unit_x, unit_x
    lui angle, 0x8000
facing:
    li step, 0
    la cursor, cordic_angles
    li $at, CORDIC_STEPS
    loop $at, turned
    lw $v1, 0(cursor)
    sra sign, y, 31
    srav $a0, y, step
    srav $a1, x, step
    negu $a1, $a1
    add_signed x, $a0, sign
    add_signed y, $a1, sign
    add_signed angle, $v1, sign
    srav $a0, unit_y, step
    srav $a1, unit_x, step
    negu $a0, $a0
    add_signed unit_x, $a0, sign
    add_signed unit_y, $a1, sign
    addiu step, step, 1
    addiu cursor, cursor, 4
turned:
    sll cursor, offset, 1
    sra unit_x, unit_x, 14
    sra unit_y, unit_y, 14
    sw unit_x, units(cursor)
    bnez offset, later
    sw unit_y, units + 4(cursor)
    sw angle, first_shift
later:
    lw $a0, first_shift
    lw $a1, shifts(offset)
    subu angle, angle, $a0
    sw angle, shifts(offset)
    subu $a1, $a1, angle
    sra $a0, $a1, 31
    xor $a1, $a1, $a0
    sltu $at, $v0, $a1
    beqz $at, compared
    addiu frames_left, frames_left, -1
    move $v0, $a1
compared:
    bnez frames_left, frame
    addiu offset, offset, 4
    return_from $ra
.endroutine
