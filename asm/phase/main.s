# The advanced iterative algorithm: the phase of fringes, from frames whose shifts are unknown.
# docs/phase.md describes it, and sw/programs/phase/golden.cpp has the same steps in C++.
#
# A frame at a pixel is A + B cos(shift - theta), and the phase is -theta. So the fit for theta over the frames and the
# fit for a shift over the pixels are the same fit. Angles are in turns / 2^32.

.include "lib/scalar.inc"

MAX_FRAMES = 16
STATUS_CONVERGED = 0
STATUS_UNCONVERGED = 1
STATUS_SINGULAR = 2

.data
frames:             .word 0
frame_count:        .word 0
frame_bytes:        .word 0                 # padded with zeros to whole tiles; one more tile after the last is read
phases:             .word 0                 # turns / 65536, padded alike
mask:               .word 0                 # a byte a pixel: 1 if it took part in the shifts
least_range:        .word 0                 # of such a pixel over the frames; 0 has it chosen here
tolerance:          .word 0
iteration_limit:    .word 0

status:             .word 0
iterations:         .word 0
shifts:             .space 4 * MAX_FRAMES   # from the first frame's, with the second's in the first half turn
first_shift:        .word 0
direction:          .word 0                 # 1 or -1, as the shifts were found
.text

.routine main
    stage mask
    la $a0, scale_table
    jal load_table
    li $a1, SCALES
    clear_local $s1, TOTALS, FACTORS * PLANES * TOTAL_WORDS
    sw $zero, iterations
    lw $t0, least_range
    bnez $t0, guess
    nop
    la pass, sum_ranges
    call walk_tiles
    call choose_least_range
guess:
    jal find_shifts
    la $a3, first_guess

iterate:
    stage solve
    call weigh_frames
    stage fit
    la pass, sum_products
    call walk_tiles
    stage solve
    call collect_sums
    call fit_sinusoids
    jal find_shifts
    la $a3, fitted

    lw $t0, iterations
    lw $t1, tolerance
    lw $t2, iteration_limit
    addiu $t0, $t0, 1
    sw $t0, iterations
    sltu $t1, $t1, $v0
    beqz $t1, finish
    sw $t1, status
    bne $t0, $t2, iterate
    nop

finish:
    call weigh_frames
    lw $t0, shifts + 4
    lw $t1, frame_count
    sra $t0, $t0, 31
    ori $t2, $t0, 1
    sw $t2, direction
    la $t2, shifts
    loop $t1, oriented
    lw $t3, 0($t2)
    addiu $t2, $t2, 4
    xor $t3, $t3, $t0
    subu $t3, $t3, $t0
    sw $t3, -4($t2)
oriented:
    stage phase
    la pass, write_phases
    call walk_tiles
    halt
.endroutine

.routine give_up
    li $t0, STATUS_SINGULAR
    sw $t0, status
    halt
.endroutine

.include "lib/table.s"
.include "tiles.s"
.include "pixels.s"
.include "solve.s"
