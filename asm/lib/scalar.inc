# Small helpers for the control unit. They change $at.

# result = the smaller of the unsigned `value` and the constant `limit`.
.macro at_most result, value, limit
    sltiu $at, value, limit
    bnez $at, done
    move result, value
    li result, limit
done:
.endmacro

.macro return_from link
    jr link
    nop
.endmacro

.macro call routine
    jal routine
    nop
.endmacro

# Transfers move `count` records (a register) of `words` words, `stride` bytes apart, one for each PE.
.macro one_record_per_pe count, words, stride
    dmaset ROWS, count
    li $at, words
    dmaset LENGTH, $at
    li $at, stride
    dmaset STRIDE, $at
    li $at, 1
    dmaset ROW_PE, $at
    dmaset ROW_STEP, $zero
    dmaset RUN, $zero
.endmacro

# Transfers move one row, all of it in one PE. LENGTH is left to the caller.
.macro one_row_in_one_pe
    li $at, 1
    dmaset ROWS, $at
    dmaset RUN, $zero
.endmacro

# Zeroes `words` words of local memory from `address` on.
.macro clear_local pointer, address, words
    li $at, words
    li pointer, address
    loop $at, done
    vmov [pointer], 0                       || addiu pointer, pointer, 1
done:
.endmacro
