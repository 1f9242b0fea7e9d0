# The whole-pixel shift with the least zero-mean sum of squared differences, over every second row of the subset.
# Each PE tries one vertical shift and all horizontal ones. Of equals, the first in reading order wins.
# Out: best_shift.

.include "lib/scalar.inc"
.include "layout.inc"

# Local memory. The sums down the target's columns have a subset's width of zeros before them.
SEARCH_COLUMNS = MAX_SUBSET + 2 * MAX_RANGE + 1        # one more is read ahead
TARGET_ROWS = STRIP                         # two, of which one is arriving
SUMS_PITCH = MAX_SUBSET + SEARCH_COLUMNS
COLUMN_SUMS = TARGET_ROWS + 2 * SEARCH_COLUMNS + MAX_SUBSET     # then the squares' two words, SUMS_PITCH apart
PRODUCTS = COLUMN_SUMS - MAX_SUBSET + 3 * SUMS_PITCH            # two words for each horizontal shift
PRODUCTS_END = PRODUCTS + 2 * (2 * MAX_RANGE + 1)

.data
.align 4
search_link:        .word 0
shifts_left:        .word 0                 # vertical ones
reference_sum:      .word 0
least_cost:         .word 0
reference_rows:     .space (MAX_SUBSET + 1) * (MAX_SUBSET + 1) / 2
.text

shift_count = $s0                           # horizontal ones
first_dy = first_row
reference_row = $s5
.function best_cost(word) = v(20 + word)
best_dx = v22

.routine search
    sw $ra, search_link
    lw shift_count, search_columns
    lw $t0, search_rows
    li first_dy, 0
    sw $t0, shifts_left
    li $t0, 0x7fffffff
    sw $t0, least_cost

    # Data memory takes whole words, so a row may start at its second byte.
    addiu $t2, half, 1
    dmaset ROWS, $t2
    dmaset LENGTH, $t2
    sll $t0, width, 1
    dmaset STRIDE, $t0
    lw $t0, subset_corner
    andi $t3, $t0, 1
    subu $t0, $t0, $t3
    la $t1, reference_rows
    dmaload.c $t0, $t1
    addu $s4, $t1, $t3

next_round:
    lw $t0, shifts_left
    at_most row_count, $t0, PES
    subu $t0, $t0, row_count
    jal correlate_rows
    sw $t0, shifts_left
    call rank_shifts

    li $t3, 0
    lw $t4, least_cost
candidate:
    vcmp id, $t3
    vmov.eq.u sum, best_cost(0)
    vmov.eq sum, best_cost(1)
    vmov.eq sum, best_dx
    pop $t0
    pop $t1
    pop $t2
    sll $t1, $t1, 16
    or $t0, $t0, $t1
    slt $at, $t0, $t4
    beqz $at, compared
    addu $t1, $t3, first_dy
    move $t4, $t0
    sw $t2, best_shift
    sw $t1, best_shift + 4
compared:
    addiu $t3, $t3, 1
    bne $t3, row_count, candidate
    lw $t0, shifts_left
    sw $t4, least_cost
    bnez $t0, next_round
    addu first_dy, first_dy, row_count
    lw $ra, search_link
    return_from $ra
.endroutine

# In: $s4, the subset's first pixel in data memory. Out: COLUMN_SUMS, PRODUCTS and reference_sum.
.routine correlate_rows
    pixel = $s1
    total = $s2
    buffer = $s3
    address = $t9
    rows_left = $t8
    entry = $t7
    target_columns = $t6
    last_pixel = $t5
    pixel_sum = $v0
    square = v2

    multu first_dy, width
    lw address, window_corner
    addu target_columns, subset, shift_count
    addiu target_columns, target_columns, -1
    one_record_per_pe row_count, 0, 0
    dmaset LENGTH, target_columns
    dmaset STRIDE, width
    mflo $t0
    addu address, address, $t0
    li buffer, TARGET_ROWS
    dmaload.b address, buffer
    clear_local $s1, COLUMN_SUMS - MAX_SUBSET, PRODUCTS_END - COLUMN_SUMS + MAX_SUBSET
    move reference_row, $s4
    addiu rows_left, half, 1
    li pixel_sum, 0
    la entry, chain_end
    sll $t0, subset, 2
    subu entry, entry, $t0

row:
    move pixel, buffer
    xori buffer, buffer, TARGET_ROWS ^ (TARGET_ROWS + SEARCH_COLUMNS)
    addiu rows_left, rows_left, -1
    beqz rows_left, requested
    dmawait 0
    addu address, address, width
    addu address, address, width
    dmaload.b address, buffer
requested:
    move $t4, pixel
    li total, COLUMN_SUMS
    vmov v1, [pixel]                        || loop target_columns, summed
    vmul square, v1, v1
    vmov v1, [pixel + 1]
    vadd [total], [total], [pixel]          || addiu pixel, pixel, 1
    vadd.u [total + SUMS_PITCH], square, [total + SUMS_PITCH]
    vmcc [total + 2 * SUMS_PITCH], [total + 2 * SUMS_PITCH], 1      || addiu total, total, 1
summed:
    move pixel, $t4
    move last_pixel, reference_row
    loop subset, added
    lbu $t0, 0(last_pixel)
    addiu last_pixel, last_pixel, 1
    addu pixel_sum, pixel_sum, $t0
added:
    li total, PRODUCTS
    move $t1, shift_count
    vmov acc, 0                             || jr entry
    lbu $t0, -1(last_pixel)

    # A subset's width of this chain is run.
    .for n, 0, MAX_SUBSET
        k = MAX_SUBSET - 1 - n
        vpassb.mac acc, v0, [pixel + k], $t0    || lbu $t0, k - 1(reference_row)
    .endfor
chain_end:
    vmac.u [total], [total], 1              || addiu $t1, $t1, -1
    vmcc [total + 1], [total + 1], 1        || beqz $t1, multiplied
    addiu total, total, 2
    addiu pixel, pixel, 1
    vmov acc, 0                             || jr entry
    lbu $t0, -1(last_pixel)
multiplied:
    bnez rows_left, row
    addiu reference_row, last_pixel, 1
    jr $ra
    sw pixel_sum, reference_sum
.endroutine

# Out: best_cost and best_dx. The cost leaves out the reference's own squares, which are the same for every shift.
.routine rank_shifts
    entering = $s1
    leaving = $s2
    total = $s3
    mean = v1                               # of the difference, in grey levels / 16
    excess = v2
    .function difference(word) = v(3 + word)
    .function squares(word) = v(5 + word)
    .function cost(word) = v(7 + word)
    samples = $t2
    inverse = $t3

    .macro slide
        vsub acc, [entering], [leaving]
        vmac.u difference(0), difference(0), 1
        vmcc difference(1), difference(1), 1
        vsub.u acc, [entering + SUMS_PITCH], [leaving + SUMS_PITCH]
        vsub.mac acc, [entering + 2 * SUMS_PITCH], [leaving + 2 * SUMS_PITCH], 65536
        vmac.u squares(0), squares(0), 1    || addiu entering, entering, 1
        vmcc squares(1), squares(1), 1      || addiu leaving, leaving, 1
    .endmacro

    addiu samples, half, 1
    multu samples, subset
    lw $t0, reference_sum
    lui inverse, 16
    mflo samples
    divu inverse, samples
    negu $t0, $t0
    vmov difference(0), $t0                 || sra $t0, $t0, 16
    vmov difference(1), $t0                 || li entering, COLUMN_SUMS
    vmov squares(0), 0                      || subu leaving, entering, subset
    vmov squares(1), 0                      || li total, PRODUCTS
    vmov best_cost(0), 0                    || addiu $t0, subset, -1
    vmov best_cost(1), 0x4000               || loop $t0, filled
    slide
filled:
    mflo inverse
    negu samples, samples
    li $t0, 0
    loop shift_count, ranked
    slide
    vmul.u.r.h acc, difference(0), inverse
    vmcc mean, difference(1), inverse
    vmul.r.m mean, mean, mean
    vmul.u acc, [total], -2
    vmac.u acc, squares(0), 1
    vmac.u cost(0), mean, samples
    vmcc acc, [total + 1], -2               || addiu total, total, 2
    vmac cost(1), squares(1), 1
    vsub.u acc, cost(0), best_cost(0)
    vsub.mac.s excess, cost(1), best_cost(1), 65536
    vcmp excess, 0
    vmov.lt best_cost(0), cost(0)
    vmov.lt best_cost(1), cost(1)
    vmov.lt best_dx, $t0                    || addiu $t0, $t0, 1
ranked:
    return_from $ra
.endroutine
