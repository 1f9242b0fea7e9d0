# Digital image correlation: an integer search, then inverse-compositional Gauss-Newton with an affine warp.
# docs/dic.md describes it, and sw/programs/dic/golden has the same steps in C++.

.include "lib/scalar.inc"
.include "layout.inc"

.data
image_width:        .word 0
image_height:       .word 0
reference:          .word 0                 # signed 16-bit samples
spline:             .word 0                 # the target's samples, which the first run turns into its spline
transposed:         .word 0                 # working memory, two bytes a pixel
has_spline:         .word 0
tasks:              .word 0                 # a run does either searches or fits
results:            .word 0
search_count:       .word 0
fit_count:          .word 0

search_task:
subset_corner:      .word 0                 # in images of bytes
window_corner:      .word 0
search_half:        .word 0
search_columns:     .word 0
search_rows:        .word 0
best_shift:         .word 0, 0

start:
start_subset:       .word 0, 0, 0           # x, y, half
start_shift:        .word 0, 0
iteration_limit:    .word 0
warp:               .word 0, 0, 0, 0, 0, 0  # u, 1 + ux, uy, v, vx, 1 + vy
outcome:            .word 0
iterations:         .word 0
correlation:        .word 0                 # / 32768
texture_scale:      .word 0
texture_variance:   .word 0
texture_rows:       .space 2 * 4 * PARAMETERS
fit_end:
.text

PATIENCE = 5
HOPELESS = 16384

# Moves a record between data memory and the list whose next address is at `cursor`.
.macro move_record cursor, first, end, is_store
    one_row_in_one_pe
    li $t0, (end - first) / 2
    dmaset LENGTH, $t0
    lw $t0, cursor
    la $t1, first
    .if is_store
        dmastore.c $t0, $t1
    .else
        dmaload.c $t0, $t1
    .endif
    addiu $t0, $t0, end - first
    sw $t0, cursor
    dmawait 0
.endmacro

.macro count_down counter, finished
    lw $t0, counter
    beqz $t0, finished
    addiu $t0, $t0, -1
    sw $t0, counter
.endmacro

    stage spline
    lw $t0, has_spline
    bnez $t0, next_search
    lw width, image_width
    jal fit_spline
    sw width, has_spline

next_search:
    count_down search_count, searched
    stage search
    move_record tasks, search_task, best_shift, 0
    lw half, search_half
    sll subset, half, 1
    jal search
    addiu subset, subset, 1
    move_record results, best_shift, start, 1
    b next_search
    nop
searched:
    clear_local $s1, TOTALS, STRIP - TOTALS

next_fit:
    count_down fit_count, fitted
    stage prepare
    move_record tasks, start, outcome, 0
    .for word, 0, 5 + 2 * PARAMETERS
        sw $zero, outcome + 4 * word
    .endfor
    lw centre_x, start_subset
    lw centre_y, start_subset + 4
    lw half, start_subset + 8
    sll subset, half, 1
    jal prepare_reference
    addiu subset, subset, 1
iterate:
    stage iterate
    li $t0, OUT_OF_VIEW
    jal warp_target
    sw $t0, outcome
    li $t0, UNSETTLED
    jal update_warp
    sw $t0, outcome
    lw $t0, iterations
    lw $t1, iteration_limit
    addiu $t2, $v0, UNSETTLED
    sw $t2, outcome
    addiu $t0, $t0, 1
    bnez $v0, finish_point
    sw $t0, iterations
    beq $t0, $t1, finish_point
    lw $t1, correlation
    sltiu $t0, $t0, PATIENCE
    bnez $t0, iterate
    slti $t1, $t1, HOPELESS
    beqz $t1, iterate
    nop
finish_point:                               # the stages jump here when they give up on a subset
    move_record results, warp, fit_end, 1
    b next_fit
    nop
fitted:
    halt

.include "spline.s"
.include "search.s"
.include "planes.s"
.include "warp.s"
.include "solve.s"
