# Level 0 of an octave comes from the image, the doubled image, or the halved level 3 of the octave before.

.include "blur.inc"

CAMERA_SIGMA = 0.5

# A kind of source: the routine that queues its rows for the pair of steps after the next, the routine that makes a row
# of level 0, and log2 of its bytes for two columns.
.data
.align 4
plain_image:        .word load_image_rows, blur_image, 1
doubled_image:      .word double_image_row, blur_doubled_image, 0
halved_level:       .word load_level_rows, copy_halved_level, 2

source_loader:      .word 0
source_row:         .word 0                 # address of the strip's part of the next row
source_rows_left:   .word 0                 # below that one
.text

# In: $a0, the strip's first column.
.routine open_source
    lw $t0, source_kind
    lw $t1, 0($t0)
    lw first_level, 4($t0)
    lw $t2, 8($t0)
    sw $t1, source_loader
    sllv $t0, $a0, $t2
    srl $t0, $t0, 1
    lw $t1, source_address
    lw $t2, source_height
    addu $t0, $t0, $t1
    sw $t0, source_row
    addiu $t2, $t2, -1
    jr $ra
    sw $t2, source_rows_left
.endroutine

# Queues `rows` rows of `length` elements to the ring from `offset` on. The last row repeats for ever.
.macro load_source_rows rows, offset, length, run, is_bytes
    lw $t1, source_row
    lw $t2, source_rows_left
    lw $t3, source_stride
    li $at, 1
    dmaset ROWS, $at
    dmaset LENGTH, length
    dmaset RUN, run
    .for row, 0, rows
        addiu $at, ring, offset + row * ROW
        andi $at, $at, LOCAL_WORDS - 1
        .if is_bytes
            dmaload.b $t1, $at
        .else
            dmaload $t1, $at
        .endif
        beqz $t2, stay
        nop
        addiu $t2, $t2, -1
        addu $t1, $t1, $t3
    stay:
    .endfor
    sw $t1, source_row
    sw $t2, source_rows_left
.endmacro

.routine load_image_rows
    lw $t0, strip_width
    load_source_rows 2, SOURCE_ROW + 4 * ROW, $t0, block, 1
    return_from $ra
.endroutine

.routine load_level_rows
    lw $t0, strip_width
    load_source_rows 2, SOURCE_ROW + 4 * ROW, $t0, block, 0
    return_from $ra
.endroutine

# The source holds bytes, so a shift of 8 makes grey levels / 256 of them.
.routine blur_image
    sigma = blur_between(CAMERA_SIGMA, BASE_SIGMA)
    .assert gaussian_radius(sigma) == SOURCE_LEAD, "the source must lead by the first filter's radius"
    blur_source sigma, 8
.endroutine

.routine copy_halved_level
    move column, ring
    loop block, done
    vmov [column + level_row(0, 0)], [column + SOURCE_ROW - SOURCE_LEAD * ROW]  || addiu column, column, 1
done:
    j blur_levels
    nop
.endroutine
