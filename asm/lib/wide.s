# Signed 64-bit numbers in the control unit's data memory, low word first.

.include "scalar.inc"

# The 64-bit number at offset(pointer) = a b - c d. Changes $at, $v0 and $v1.
.macro store_cross offset, pointer, a, b, c, d
    mult a, b
    mflo $v0
    mfhi $v1
    mult c, d
    mflo $at
    sltu $at, $v0, $at
    subu $v1, $v1, $at
    mflo $at
    subu $v0, $v0, $at
    mfhi $at
    subu $v1, $v1, $at
    sw $v0, offset(pointer)
    sw $v1, offset + 4(pointer)
.endmacro

# Out: $v0, the bits that the largest of $a1 numbers at $a0 needs beside its sign. Changes $t0..$t4.
.routine count_bits
    low = $t0
    high = $t1
    cursor = $t2
    li low, 0
    li high, 0
    move cursor, $a0
    loop $a1, merged
    lw $t4, 4(cursor)
    lw $t3, 0(cursor)
    addiu cursor, cursor, 8
    sra $at, $t4, 31
    xor $t3, $t3, $at
    xor $t4, $t4, $at
    or low, low, $t3
    or high, high, $t4
merged:
    beqz high, halve
    li $v0, 0
    move low, high
    li $v0, 32
halve:
    .for round_number, 0, 5
        srl $at, low, 16 >> round_number
        sltu $at, $zero, $at
        sll $at, $at, 4 - round_number
        srlv low, low, $at
        addu $v0, $v0, $at
    .endfor
    jr $ra
    addu $v0, $v0, low
.endroutine

# Shifts $a1 numbers at $a0 right by $v0 bits, or left if that is negative, and writes them as 32-bit words from $a2
# on, which may be $a0. They must fit, and $v0 is in -31..31. Changes $a0, $a2 and $t0..$t2.
.routine narrow_numbers
    low = $t0
    high = $t1
    bgtz $v0, rightward
    negu $t2, $v0
    loop $a1, widened
    lw low, 0($a0)
    addiu $a0, $a0, 8
    addiu $a2, $a2, 4
    sllv low, low, $t2
    sw low, -4($a2)
widened:
    return_from $ra
rightward:
    loop $a1, narrowed
    lw low, 0($a0)
    lw high, 4($a0)
    addiu $a0, $a0, 8
    srlv low, low, $v0
    sllv high, high, $t2
    or low, low, high
    sw low, 0($a2)
    addiu $a2, $a2, 4
narrowed:
    return_from $ra
.endroutine

# Scales `count` numbers alike, so that the largest needs `bits` bits beside its sign.
.macro normalise_numbers target, source, count, bits
    la $a0, source
    jal count_bits
    li $a1, count
    la $a2, target
    jal narrow_numbers
    addiu $v0, $v0, -bits
.endmacro
