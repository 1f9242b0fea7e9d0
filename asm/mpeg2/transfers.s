# Where in the frames each PE's macroblock lies, and what it is predicted from.

.include "lib/scalar.inc"
.include "layout.inc"

.data
.align 4
next_column:        .word 0                 # of the next macroblock, in bytes
next_row:           .word 0                 # the offset of its chroma row; that of its luma row is twice as much
places:             .space 8 * PES + 8      # each PE's offsets in a frame: luma, chroma
headers:            .space 2 * HEADER_WORDS * PES
.text

.routine open_picture
    sw $zero, next_column
    jr $ra
    sw $zero, next_row
.endroutine

# Queues the samples that a vector of $t0, $t1 half samples points at. Changes $t2 and $t3.
.macro request_block frame, place, lines, bytes_across, local_offset, local_pitch
    sra $t2, $t1, 1
    mult $t2, stride
    andi $t2, $t1, 1
    addu $t2, $t2, lines
    dmaset ROWS, $t2
    andi $t2, $t0, 1
    sll $t2, $t2, bytes_across - 1
    addiu $t2, $t2, 16
    dmaset LENGTH, $t2
    li $t2, local_pitch
    sllv $t2, $t2, predicts_fields
    dmaset ROW_STEP, $t2
    sra $t2, $t0, 1
    sll $t2, $t2, bytes_across - 1
    mflo $t3
    addu $t2, $t2, $t3
    addu $t2, $t2, frame
    addu $t2, $t2, place
    addiu $t3, pe, local_offset
    dmaload.b $t2, $t3
.endmacro

# The lines of a field go to every second row, so that a macroblock looks the same however it is predicted.
.macro request_field direction, field
    frame = $t4
    lines = $t5
    lh $t0, 2 * (VECTORS + 4 * direction + 2 * field)(header)
    lh $t1, 2 * (VECTORS + 4 * direction + 2 * field + 1)(header)
    lh $t2, 2 * (SOURCE_FIELDS + 2 * direction + field)(header)
    lw frame, forward_frame + 4 * direction
    li lines, 16
    srlv lines, lines, predicts_fields
    negu $t2, $t2
    and $t2, $t2, frame_pitch
    addu frame, frame, $t2
    first = SOURCES + direction * SOURCE_WORDS
    request_block frame, luma, lines, 1, first + field * LUMA_PITCH, LUMA_PITCH
    .for axis, 0, 2
        vector = axis == 0 ? $t0 : $t1      # halved towards zero
        srl $t2, vector, 31
        addu vector, vector, $t2
        sra vector, vector, 1
    .endfor
    srl lines, lines, 1
    request_block frame, chroma, lines, 2, first + CHROMA_SOURCE + field * CHROMA_PITCH, CHROMA_PITCH
.endmacro

# In: the batch's headers. Out: places.
.routine request_sources
    header = $a0
    pe = $a1                                # in a transfer's upper half
    place = $a2
    frame_pitch = $a3
    luma = $t6
    chroma = $t7
    predicts_fields = $t8
    stride = $t9
    column = $v0
    row = $v1
    count = $s0

    la header, headers
    la place, places
    li pe, 0
    move count, batch_size
    lw frame_pitch, pitch
    lw column, next_column
    lw row, next_row
    dmaset ROW_PE, $zero
macroblock:
    lh predicts_fields, 2 * PREDICTS_FIELDS(header)
    lw chroma, luma_bytes
    addu $t0, row, column
    addu luma, $t0, row
    addu chroma, chroma, $t0
    sw luma, 0(place)
    sw chroma, 4(place)
    sllv stride, frame_pitch, predicts_fields
    .for direction, 0, 2
        lh $t0, 2 * (USES_DIRECTION + direction)(header)
        beqz $t0, requested
        dmaset STRIDE, stride
        request_field direction, 0
        beqz predicts_fields, requested
        nop
        request_field direction, 1
    requested:
    .endfor
    addiu column, column, 16
    bne column, frame_pitch, stepped
    sll $t0, frame_pitch, 3
    li column, 0
    addu row, row, $t0
stepped:
    lui $t0, 1
    addu pe, pe, $t0
    addiu header, header, 2 * HEADER_WORDS
    addiu count, count, -1
    bnez count, macroblock
    addiu place, place, 8
    sw column, next_column
    jr $ra
    sw row, next_row
.endroutine

# Stores `lines` rows of 16 pixels from each PE, at its place number `which` in the frame whose address is at `frame`.
.macro store_macroblocks frame, which, local_address, lines, pixel_bytes
    li $t0, lines
    dmaset ROWS, $t0
    li $t0, 16 * pixel_bytes
    dmaset LENGTH, $t0
    dmaset ROW_STEP, $t0
    lw $t1, pitch
    li $a0, pixel_bytes
    mult $t1, $a0
    lw $t2, frame
    li $t3, local_address
    lui $t4, 1
    la $t5, places + 4 * which
    mflo $t0
    dmaset STRIDE, $t0
    loop batch_size, done
    lw $t1, 0($t5)
    addiu $t5, $t5, 8
    mult $t1, $a0
    mflo $t1
    addu $t1, $t1, $t2
    dmastore.b $t1, $t3
    addu $t3, $t3, $t4
done:
.endmacro

.routine store_samples
    store_macroblocks target_frame, 0, SAMPLES, 16, 1
    store_macroblocks target_frame, 1, CHROMA_SAMPLES, 8, 1
    return_from $ra
.endroutine
