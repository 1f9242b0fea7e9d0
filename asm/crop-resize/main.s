# Crops boxes from planes of bytes, and resizes them to planes of grey levels / 256.
#
# Each PE makes one row of a crop, from its own two rows of the image. All rows of a box, in all its channels, have
# their samples in the same columns, so the control unit broadcasts those.

.include "lib/scalar.inc"

.data
boxes:              .word 0
box_count:          .word 0
channels:           .word 0
crops:              .word 0                 # by box, channel, row and column
crop_width:         .word 0
crop_height:        .word 0
sampling:           .word 0                 # see axis.s
nearest:            .word 0
extrapolation:      .word 0                 # grey levels / 256

box:
box_x:              .word 0, 0              # edges, in pixels / 65536
image_width:        .word 0
box_y:              .word 0, 0
image_height:       .word 0
image:              .word 0                 # the first of its planes
BOX_BYTES = 28

x_axis:             .space AXIS_BYTES
y_axis:             .space AXIS_BYTES
places:             .space 4 * MAX_COLUMNS + 4
.text

# Local memory holds this much of two image rows, and the columns of the crop that come from them.
SPAN = 3 * LOCAL_WORDS / 8
MAX_COLUMNS = LOCAL_WORDS / 4
UPPER_ROW = 0
LOWER_ROW = SPAN
CROP_ROW = 2 * SPAN

boxes_left = $k0
next_box = $k1
box_crop = $gp                              # address
columns_done = $s0
part_columns = $s3                          # in this part of the crop
span_start = $s4
span_length = $s5
batch_rows = $s6
output = $s7
lower_weight = v1                           # / 65536
row_is_outside = v2

.routine main
    stage resize
    lw boxes_left, box_count
    lw next_box, boxes
    beqz boxes_left, done
    lw box_crop, crops
next:
    one_row_in_one_pe
    li $t0, BOX_BYTES / 2
    dmaset LENGTH, $t0
    la $t0, box
    dmaload.c next_box, $t0
    dmawait 0
    la $a0, x_axis
    la $a1, box_x
    jal open_axis
    lw $a2, crop_width
    li columns_done, 0
part:
    call plan_columns
    call resize_rows
    lw $t0, crop_width
    addu columns_done, columns_done, part_columns
    bne columns_done, $t0, part
    subu $t0, columns_done, part_columns

    sll $t0, $t0, 1
    subu box_crop, output, $t0
    addiu boxes_left, boxes_left, -1
    bnez boxes_left, next
    addiu next_box, next_box, BOX_BYTES
done:
    halt
.endroutine

# Takes as many more columns as local memory holds the image for. Out: part_columns, places, span_start, span_length.
.routine plan_columns
    link = $fp
    cursor = $t7
    end = $t8
    last = $t9

    lw $t0, x_axis + AXIS_STEP
    lw $t2, crop_width
    move link, $ra
    sra $t1, $t0, 31
    xor $t0, $t0, $t1
    srl $t0, $t0, 16
    addiu $t0, $t0, 1
    li $t1, SPAN - 3
    divu $t1, $t0
    subu $t2, $t2, columns_done
    at_most part_columns, $t2, MAX_COLUMNS
    mflo $t0
    sltu $at, $t0, part_columns
    beqz $at, counted
    la cursor, places
    addiu part_columns, $t0, 1
counted:
    sll end, part_columns, 2
    addu end, end, cursor
    li span_start, 0x7fff
    li last, -1
sample:
    jal next_sample
    la $a0, x_axis
    bltz $v0, noted
    sw $v0, 0(cursor)
    srl $t0, $v0, 16
    slt $at, $t0, span_start
    beqz $at, bounded
    ori $t1, $zero, 0xffff
    move span_start, $t0
bounded:
    addu $t0, $v0, $t1                      # a pixel of no weight is left out
    srl $t0, $t0, 16
    slt $at, last, $t0
    beqz $at, noted
    nop
    move last, $t0
noted:
    addiu cursor, cursor, 4
    bne cursor, end, sample
    subu span_length, last, span_start
    bgez last, done
    addiu span_length, span_length, 1
    li span_length, 0
done:
    return_from link
.endroutine

# Makes the planned columns of every row and channel.
.routine resize_rows
    link = $fp
    plane = $t7
    channels_left = $t8
    rows_left = $t9

    move link, $ra
    lw plane, image
    lw channels_left, channels
    sll output, columns_done, 1
    addu output, output, box_crop
    addu plane, plane, span_start
    li batch_rows, 0
channel:
    la $a0, y_axis
    la $a1, box_y
    lw rows_left, crop_height
    jal open_axis
    move $a2, rows_left
row:
    jal next_sample
    la $a0, y_axis
    vcmp id, batch_rows                     || lw $t0, image_width
    vmov.eq lower_weight, $v0               || srl $t1, $v0, 16
    vmov.eq row_is_outside, $t1             || multu $t1, $t0
    bltz $v0, requested
    andi $t2, $v0, 0xffff
    sltu $t2, $zero, $t2
    addiu $t2, $t2, 1
    dmaset ROWS, $t2
    dmaset STRIDE, $t0
    dmaset LENGTH, span_length
    dmaset ROW_PE, $zero
    li $t2, LOWER_ROW - UPPER_ROW
    dmaset ROW_STEP, $t2
    mflo $t1
    addu $t1, $t1, plane
    sll $t2, batch_rows, 16
    dmaload.b $t1, $t2
requested:
    addiu batch_rows, batch_rows, 1
    sltiu $at, batch_rows, PES
    bnez $at, has_room
    addiu rows_left, rows_left, -1
    call interpolate
has_room:
    bnez rows_left, row
    lw $t0, image_width
    lw $t1, image_height
    addiu channels_left, channels_left, -1
    multu $t0, $t1
    mflo $t0
    bnez channels_left, channel
    addu plane, plane, $t0
    bnez batch_rows, interpolate
    move $ra, link
    return_from link
.endroutine

# Finishes and stores the rows that have been requested, at about 15 cycles a column. Changes $s1, $s2 and $t0..$t4.
.routine interpolate
    pixel = $s1
    column = $s2
    place = $t0
    cursor = $t1
    fraction = $t2
    fill = $t3
    upper = v3
    lower = v4

    la cursor, places
    lw place, 0(cursor)
    lw fill, extrapolation
    vcmp row_is_outside, 0                  || li column, 0
    dmawait 0
next:
    bltz place, outside
    srl pixel, place, 16
    subu pixel, pixel, span_start
    vmul.r.m acc, [pixel + UPPER_ROW], 65536                                    || andi fraction, place, 0xffff
    vsub.mac.m upper, [pixel + UPPER_ROW + 1], [pixel + UPPER_ROW], fraction
    vmul.r.m acc, [pixel + LOWER_ROW], 65536
    vsub.mac.m lower, [pixel + LOWER_ROW + 1], [pixel + LOWER_ROW], fraction
    vmul.u.r.h acc, upper, 65536
    vsub.u.mac.cu.h [column + CROP_ROW], lower, upper, lower_weight
    vmov.lt [column + CROP_ROW], fill
made:
    lw place, 4(cursor)
    addiu column, column, 1
    bne column, part_columns, next
    addiu cursor, cursor, 4

    lw $t0, crop_width
    dmaset ROWS, batch_rows
    dmaset LENGTH, part_columns
    sll $t0, $t0, 1
    dmaset STRIDE, $t0
    multu $t0, batch_rows
    li $t0, 1
    dmaset ROW_PE, $t0
    dmaset ROW_STEP, $zero
    li $t0, CROP_ROW
    dmastore output, $t0
    mflo $t0
    addu output, output, $t0
    jr $ra
    li batch_rows, 0
outside:
    vmov [column + CROP_ROW], fill          || b made
    nop
.endroutine

.include "axis.s"
