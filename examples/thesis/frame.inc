# What the three kernels share. Each has its data in local memory before the stage `kernel` starts, and repeats its
# work on PES pixels `count` times. `plain` chooses the version without the thesis's special instructions.

.include "lib/scalar.inc"

.data
input:  .word 0
output: .word 0
count:  .word 0
plain:  .word 0
.text

# Moves `lines` rows of PES words between a buffer and local memory, one column in each PE.
.macro move_lines buffer, local_address, lines, stores
    li $t0, PES
    dmaset LENGTH, $t0
    li $t0, lines
    dmaset ROWS, $t0
    li $t0, 2 * PES
    dmaset STRIDE, $t0
    li $t0, 1
    dmaset RUN, $t0
    dmaset ROW_STEP, $t0
    dmaset ROW_PE, $zero
    lw $t0, buffer
    li $t1, local_address
    .if stores
        dmastore $t0, $t1
    .else
        dmaload $t0, $t1
    .endif
    dmawait 0
.endmacro

# Leaves `count` in $a0, and zero in $s1.
.macro start_kernel plain_version
    lw $t0, plain
    lw $a0, count
    li $s1, 0
    vmov acc, 0
    bnez $t0, plain_version
    stage kernel
.endmacro

.macro end_kernel
    stage results
    vmov acc, 0
.endmacro
