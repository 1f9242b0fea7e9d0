# The shapes of transfers, for procedures. Each argument may be a constant, a scalar or an expression of them.

# A transfer's local address.
.function in_pe(pe, address) = pe << 16 | address

# Outside: `rows` rows of `length` elements, `stride` bytes apart.
.macro rectangle length, rows, stride
    dmaset LENGTH, length
    dmaset ROWS, rows
    dmaset STRIDE, stride
.endmacro

# Inside: each PE in turn gets `run` elements of a row (0 for all of it). The next row is `row_step` words further on,
# and starts `row_pe` PEs further on.
.macro deal run, row_step, row_pe
    dmaset RUN, run
    dmaset ROW_STEP, row_step
    dmaset ROW_PE, row_pe
.endmacro

# `count` records of `words` words, `stride` bytes apart, each for a PE of its own.
.macro record_in_each_pe count, words, stride
    rectangle words, count, stride
    deal 0, 0, 1
.endmacro

# `length` elements, all in one PE or in data memory.
.macro single_row length
    dmaset LENGTH, length
    dmaset ROWS, 1
    dmaset RUN, 0
.endmacro

# Sets `words` words of local memory to `value`, from `start` on, which is an address or a memory operand.
.macro fill start, words, value
    for word, 0, words
        vmov [start + word], value
    end
.endmacro
