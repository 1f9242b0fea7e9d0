# Digital image correlation: an integer search, then inverse-compositional Gauss-Newton with an affine warp.
# docs/dic.md describes it, and sw/programs/dic/golden has the same steps in C++.

.include "lib/scalar.inc"
.include "layout.inc"

.data
reference:          .word 0
target:             .word 0
image_width:        .word 0
image_height:       .word 0
transposed:         .word 0                 # working memory, two bytes a pixel each
spline:             .word 0
subset_half:        .word 0
search_range:       .word 0
grid_start:         .word 0                 # the first centre's x and y; the last is half + 2 from the edges
grid_step:          .word 0
results:            .word 0                 # row by row

result:
warp:               .word 0, 0, 0, 0, 0, 0  # u, 1 + ux, uy, v, vx, 1 + vy
correlation:        .word 0                 # / 32768
iterations:         .word 0
converged:          .word 0
RESULT_BYTES = 36
.text

ITERATION_LIMIT = 20

    jal fit_spline
    stage spline
    clear_local $s1, TOTALS, STRIP - TOTALS
    lw half, subset_half
    lw width, image_width
    lw centre_y, grid_start
    sll subset, half, 1
    addiu subset, subset, 1
row:
    lw centre_x, grid_start
point:
    stage search
    dmawait 0
    .for word, 0, RESULT_BYTES / 4
        sw $zero, result + 4 * word
    .endfor
    li $t0, ONE
    sw $t0, warp + 4
    jal search
    sw $t0, warp + 20
    jal prepare_reference
    stage prepare
iterate:
    jal warp_target
    stage iterate
    call update_warp
    lw $t0, iterations
    sw $v0, converged
    addiu $t0, $t0, 1
    bnez $v0, finish_point
    sw $t0, iterations
    sltiu $t0, $t0, ITERATION_LIMIT
    bnez $t0, iterate
    nop

finish_point:                               # the stages jump here when they give up on a subset
    one_row_in_one_pe
    li $t0, RESULT_BYTES / 2
    dmaset LENGTH, $t0
    lw $t0, results
    la $t1, result
    dmastore.c $t0, $t1
    addiu $t0, $t0, RESULT_BYTES
    sw $t0, results

    lw $t0, grid_step
    lw $t1, image_height
    addiu $t2, half, 2
    addu centre_x, centre_x, $t0
    addu $t3, centre_x, $t2
    slt $t3, $t3, width
    bnez $t3, point
    addu $t3, centre_y, $t0
    addu $t2, $t2, $t3
    slt $t2, $t2, $t1
    bnez $t2, row
    move centre_y, $t3
    halt

.include "spline.s"
.include "search.s"
.include "planes.s"
.include "warp.s"
.include "solve.s"
