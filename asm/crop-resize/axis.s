# The places of a box's samples along one axis, in pixels / 65536. Sample i is at
#
#   low + floor((2 i + half) * length / (2 * intervals))
#
# which is stepped with a remainder, so that no error builds up. A reversed box has the same places, from the last.

ALIGN_CORNERS = 0
STRICT_ALIGN_CORNERS = 1
OFFSET_CORNERS = 2
UNALIGN_CORNERS = 4                         # 3 is the mode called "default"

AXIS_PLACE = 0
AXIS_REMAINDER = 4
AXIS_STEP = 8
AXIS_STEP_REMAINDER = 12
AXIS_DIVISOR = 16
AXIS_LAST_PIXEL = 20
AXIS_LOWEST = 24
AXIS_HIGHEST = 28
AXIS_BYTES = 32

# In: $a0, the axis; $a1, the address of the box's low edge, high edge and image size; $a2, the number of samples.
.routine open_axis
    low = $t0
    length = $t1
    intervals = $a2
    half = $t2
    mode = $t3
    pixel = $t4
    quotient = $t5
    remainder = $t6
    is_reversed = $v0
    count = $v1

    lw $t5, 8($a1)
    lw low, 0($a1)
    lw length, 4($a1)
    lw mode, sampling
    addiu $t5, $t5, -1
    sll $t5, $t5, 16
    sw $t5, AXIS_LAST_PIXEL($a0)
    subu length, length, low
    slt is_reversed, length, $zero
    beqz is_reversed, ordered
    move count, intervals
    addu low, low, length
    negu length, length
ordered:
    lui $at, 0x8000
    sw $at, AXIS_LOWEST($a0)
    not $at, $at
    sw $at, AXIS_HIGHEST($a0)
    sltiu $at, mode, OFFSET_CORNERS
    beqz $at, unaligned
    lui pixel, 1
    addiu intervals, intervals, -1
    bnez intervals, divide
    li half, 0
    li intervals, 1
    b divide
    xori half, mode, STRICT_ALIGN_CORNERS

unaligned:
    xori $at, mode, OFFSET_CORNERS
    bnez $at, widened
    li half, 1
    slt $at, length, pixel
    beqz $at, divide
    nop
    b divide
    move length, pixel
widened:
    sw low, AXIS_LOWEST($a0)
    addu $at, low, length
    sw $at, AXIS_HIGHEST($a0)
    addu length, length, pixel
    xori $at, mode, UNALIGN_CORNERS
    sltiu half, $at, 1
    sll $at, half, 15
    subu low, low, $at

divide:
    beqz is_reversed, directed
    subu count, intervals, count
    addu low, low, length
    negu length, length
    addiu count, count, 1
    sll count, count, 1
    subu half, count, half
directed:
    div length, intervals
    mfhi remainder
    bgez remainder, floored
    mflo quotient
    addiu quotient, quotient, -1
    addu remainder, remainder, intervals
floored:
    sw quotient, AXIS_STEP($a0)
    sll $at, remainder, 1
    sw $at, AXIS_STEP_REMAINDER($a0)
    sll $at, intervals, 1
    sw $at, AXIS_DIVISOR($a0)
    beqz half, placed
    sw $zero, AXIS_REMAINDER($a0)
    addiu half, half, -1
    beqz half, halfway
    sll $at, remainder, 1
    addu low, low, quotient
    b placed
    sw $at, AXIS_REMAINDER($a0)
halfway:
    sra $at, quotient, 1
    addu low, low, $at
    andi $at, quotient, 1
    negu $at, $at
    and $at, $at, intervals
    addu $at, $at, remainder
    sw $at, AXIS_REMAINDER($a0)
placed:
    jr $ra
    sw low, AXIS_PLACE($a0)
.endroutine

# In: $a0, the axis. Out: $v0, the next sample's place, or -1 outside the image. Changes $t0..$t5.
.routine next_sample
    lw $t0, AXIS_REMAINDER($a0)
    lw $t1, AXIS_STEP_REMAINDER($a0)
    lw $v0, AXIS_PLACE($a0)
    lw $t2, AXIS_STEP($a0)
    lw $t3, AXIS_DIVISOR($a0)
    lw $t4, AXIS_LAST_PIXEL($a0)
    lw $t5, nearest
    addu $t0, $t0, $t1
    sltu $at, $t0, $t3
    bnez $at, stepped
    addu $t2, $t2, $v0
    subu $t0, $t0, $t3
    addiu $t2, $t2, 1
stepped:
    lw $t1, AXIS_LOWEST($a0)
    lw $t3, AXIS_HIGHEST($a0)
    sw $t0, AXIS_REMAINDER($a0)
    slt $at, $v0, $t1
    bnez $at, limited
    slt $at, $t3, $v0
    bnez $at, limited
    move $t1, $t3
within:
    sltu $at, $t4, $v0
    bnez $at, outside
    sw $t2, AXIS_PLACE($a0)
    beqz $t5, done
    srl $t0, $v0, 15
    addiu $t0, $t0, 1
    srl $t0, $t0, 1
    sll $v0, $t0, 16
done:
    return_from $ra
limited:
    b within
    move $v0, $t1
outside:
    jr $ra
    li $v0, -1
.endroutine
