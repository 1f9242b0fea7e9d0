# A strip is as many columns of an octave as the array holds, and is filtered as an image of its own. Where another
# strip adjoins, the columns that the false edge reaches are a margin, whose results are dropped.

.include "candidates.s"
.include "gradients.s"

MARGIN = 40
.assert MARGIN > SOURCE_LEAD + lag(LAST_LEVEL) and MARGIN % MAX_BLOCK == 0, "the margin must cover every filter"

# Early enough for the first source rows to arrive, and odd.
FIRST_STEP = -SOURCE_LEAD - 4
FIRST_GRADIENT_STEP = gradient_lag(1)

.data
.align 4
strip_width:        .word 0
owned_end:          .word 0                 # the octave's first column that no strip has owned yet
output_address:     .word 0
output_length:      .word 0
output_place:       .word 0                 # the first owning PE, in a transfer's upper half
margin_pes:                                 # by block
    .for columns_each, 0, MAX_BLOCK + 1
        .byte ceil(MARGIN / max(columns_each, 1))
    .endfor
margin_columns:
    .for columns_each, 0, MAX_BLOCK + 1
        .byte ceil(MARGIN / max(columns_each, 1)) * columns_each
    .endfor
.text

# Takes the smallest even block that reaches the octave's right edge, or else the largest.
.routine plan_strip
    width = $t0
    start = $t1                             # of the owned columns
    end = $t2
    first_x = $t3
    first_pe = $t4
    span = $t5

    lw start, owned_end
    lw end, octave_width
    li block, 0
widen:
    addiu block, block, 2
    li first_pe, 0
    beqz start, measure
    li first_x, 0
    lbu first_x, margin_columns(block)
    lbu first_pe, margin_pes(block)
    subu first_x, start, first_x
measure:
    subu width, end, first_x
    sll span, block, log2(PES)
    sltu $t6, span, width
    beqz $t6, planned
    sltiu $t6, block, MAX_BLOCK
    bnez $t6, widen
    nop
    move width, span
    addu end, first_x, span
    addiu end, end, -MARGIN

planned:
    sw width, strip_width
    sw end, owned_end
    srl half_block, block, 1
    addiu $t6, width, -1
    divu $t6, block
    vmul acc, id, block                     || mfhi ring_last
    vmac block_x, first_x, 1                || mflo $t6
    vcmp id, $t6                            || subu padding, block, ring_last
    vmov strip_side, 0                      || addiu padding, padding, -1
    vmov.ge strip_side, 1                   || li ring, 0
    vcmp id, 0                              || move ring_end, block
    vmov.eq strip_side, -1                  || subu $t6, end, start
    vmov is_owned, 1                        || addiu $t6, $t6, 1
    vcmp block_x, start                     || srl $t6, $t6, 1
    vmov.lt is_owned, 0                     || sw $t6, output_length
    vcmp block_x, end                       || sll first_pe, first_pe, 16
    vmov.ge is_owned, 0                     || sw first_pe, output_place

    # Step t stores row t / 2 of every map.
    lw $t6, octave_maps
    lw $t7, map_pitch
    addu $t6, $t6, start
    .for rows, 0, FIRST_GRADIENT_STEP / 2
        addu $t6, $t6, $t7
    .endfor
    sw $t6, output_address
    j open_source
    move $a0, first_x
.endroutine

strip_link = $k1

.macro next_step
    addiu ring, ring, ROW
    addiu ring_end, ring_end, ROW
    addiu ring_last, ring_last, ROW
    addiu step, step, 1
.endmacro

# Two steps at a time. Each fills the wait for its extrema: the odd one queues the source's rows, and the even one takes
# the gradients. Their transfer runs beside all of the next pair.
.routine walk_strip
    lw $t0, map_bytes
    li $t1, OUTPUT_STEP
    dmaset ROW_STEP, $t1                    # the other transfers have one row, so these three stay
    dmaset ROW_PE, $zero
    dmaset STRIDE, $t0
    move strip_link, $ra
    li step, FIRST_STEP - 1
pair:
    next_step
    jalr first_level
    vcmp strip_side, 0                      || stage pyramid
    lw $t7, source_loader
    jalr $t7
    stage pyramid
    finish_extrema 1

    next_step
    jalr first_level
    vcmp strip_side, 0                      || stage pyramid
    addiu $t0, step, -FIRST_GRADIENT_STEP
    addiu $t1, height, gradient_lag(SCALES) - FIRST_GRADIENT_STEP
    sltu $t0, $t0, $t1
    beqz $t0, no_gradients
    stage gradients
    take_gradients

    lw $t0, output_length
    lw $t1, output_address
    lw $t2, output_place
    lw $t3, map_pitch
    dmaset LENGTH, $t0
    dmaset RUN, half_block
    li $t0, MAPS
    dmaset ROWS, $t0
    addiu $t0, ring, OUTPUT_ROW
    andi $t0, $t0, LOCAL_WORDS - 1
    or $t0, $t0, $t2
    addu $t3, $t1, $t3
    sw $t3, output_address
    dmawait 0
    dmastore $t1, $t0
queued:
    finish_extrema 0
    addiu $t0, height, lag(LAST_LEVEL) - 1
    slt $t0, step, $t0
    bnez $t0, pair
    nop
    jr strip_link
    dmawait 0

no_gradients:
    b queued
    dmawait 0
.endroutine
