# Decodes one MPEG-2 frame picture from its parsed macroblocks. docs/mpeg2.md describes the steps.

.include "lib/scalar.inc"
.include "layout.inc"

.data
macroblocks:        .word 0
macroblock_count:   .word 0
pitch:              .word 0                 # of a frame's luma rows, and of its chroma rows
luma_bytes:         .word 0                 # chroma follows them
forward_frame:      .word 0
backward_frame:     .word 0
target_frame:       .word 0
rgb_frame:          .word 0                 # 0 for none
is_progressive:     .word 0
dc_multiplier:      .word 0
chroma_weights:     .word 0, 0, 0, 0        # see colour.s
matrices:           .space 4 * 2 * 64
.text

.routine main
    cursor = $gp
    remaining = $k1

    stage fetch
    li $t0, 2 * 64
    li $s1, 0
    li $t1, 0
    loop $t0, copied
    lw $t2, matrices($t1)
    vmov [$s1 + MATRICES], $t2              || addiu $s1, $s1, 1
    addiu $t1, $t1, 4
copied:
    lw cursor, macroblocks
    jal open_picture
    lw remaining, macroblock_count
batch:
    stage fetch
    at_most batch_size, remaining, PES
    one_record_per_pe batch_size, RECORD_WORDS, 2 * RECORD_WORDS
    dmaload cursor, $zero
    li $t0, HEADER_WORDS
    dmaset LENGTH, $t0
    la $t0, headers
    dmaload.c cursor, $t0
    jal request_sources
    dmawait 0

    jal dequantise                          # while the sources arrive
    stage dequantise
    jal inverse_dct
    stage inverse_dct
    jal compensate
    stage compensate
    call store_samples
    lw $t0, rgb_frame
    beqz $t0, stored
    subu remaining, remaining, batch_size
    jal convert_colours
    stage colour
stored:
    li $t0, PES * 2 * RECORD_WORDS
    bnez remaining, batch
    addu cursor, cursor, $t0
    halt
.endroutine

.include "transfers.s"
.include "dequantise.s"
.include "inverse_dct.s"
.include "compensate.s"
.include "colour.s"
