# A histogram of 36 gradient directions over a SIDE x SIDE window, whose edges wrap as the torus does. The direction
# comes from a table of the two differences' top five bits, and a pixel counts with (dx^2 + dy^2) / 256.
# Each input row is a window, and gives 36 words of output.

.include "frame.inc"

WINDOWS = 16
BINS = 36
LAG = 16                                    # sums that are on their way through the trees
LOCAL_TABLE = 1024
RESULT = WINDOWS
.function middle_of(bits) = (bits ^ 16) - 16 + 0.5

.data
.align 4
directions:
    .for cell, 0, 1024
        .half floor(BINS * (atan2(middle_of(cell >> 5), middle_of(cell & 31)) / (2 * PI) + 1)) % BINS
    .endfor
    .space 2 * (LAG + 2)
histograms:
    .space 2 * BINS * WINDOWS
.text

dx = v1
dy = v2
cell = v3
weight = v4
bin = v5

.macro take_gradient
    route [$s1]                             || addiu $s1, $s1, 1
    .for axis, 0, 2
        vmov acc, axis == 0 ? right : down
        vmac v(1 + axis), axis == 0 ? left : up, -1
    .endfor
    vand.mul acc, dy, 0x1f0, 2 * 256
    vand.mac.m cell, dx, 0x1f0, 256 / 16
    vmul acc, dx, dx
    vmac.m weight, dy, dy
.endmacro

    stage load
    move_lines input, 0, WINDOWS, 0
    li $t0, 1024
    li $s2, 0
    li $t1, 0
    loop $t0, tabled
    lh $t2, directions($t1)
    lutwrite $s2, $t2                       || addiu $t1, $t1, 2
    vmov [$s2 + LOCAL_TABLE], $t2           || addiu $s2, $s2, 1
tabled:
    start_kernel plain_histogram

    # The control unit stores each sum LAG bins after it has asked for it.
    .for n, 0, LAG
        vmov sum, 0
    .endfor
    la $a1, histograms - 2 * LAG
    loop $a0, summed
    take_gradient
    lut cell
    cdpe bin
    .for n, 0, BINS
        vcmp bin, n                         || pop n % 2 == 0 ? $t0 : $t1
        vmov.eq sum, weight                 || sh n % 2 == 0 ? $t1 : $t0, 2 * n - 2($a1)
    .endfor
    addiu $a1, $a1, 2 * BINS
summed:
    .for n, 0, LAG + 1
        sh $t1, 2 * n - 2($a1)
        .if n < LAG
            pop $t1
        .endif
    .endfor
    la $a1, histograms
    li $a2, 1
    b store
    nop

    # Each PE has its own table, and the sums go round the torus.
plain_histogram:
    li $s2, RESULT
    loop $a0, plain_done
    take_gradient
    vmov bin, [LOCAL_TABLE + cell]
    .for n, 0, BINS
        vcmp bin, n
        vsel.eq v6, weight, 0
        .for axis, 0, 2
            route v6
            .for step, 1, SIDE
                route axis == 0 ? left : up
                vmac step < SIDE - 1 ? acc : axis == 0 ? v6 : [$s2 + n], rr, 1
            .endfor
        .endfor
    .endfor
    addiu $s2, $s2, BINS
plain_done:
    li $a1, RESULT
    li $a2, 0

store:
    end_kernel
    one_row_in_one_pe
    li $t0, BINS * WINDOWS
    dmaset LENGTH, $t0
    lw $t0, output
    bnez $a2, from_data_memory
    nop
    dmastore $t0, $a1
    halt
from_data_memory:
    dmastore.c $t0, $a1
    halt
