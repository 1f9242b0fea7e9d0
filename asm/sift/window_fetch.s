# Keeps the next chunk of every PE's window on its way, from one batch into the next.

.include "window.inc"

# A batch's plan is what the control unit needs of its records: POINT_ADDRESS, POINT_SCALE and a word of padding.
PLAN_WORDS = 4
PLAN_BYTES = 2 * PLAN_WORDS * (PES + 1)     # the loop over it reads one ahead

.data
.align 4
# The chunk that was requested last. It has no rows once all have been.
chunk_buffer:       .word 0
chunk_rows:         .word 0
chunk_first_row:    .word 0                 # from the middle
chunk_shape:        .word 0
chunk_batch_size:   .word 0

rows_to_request:    .word 0
chunk_origin:       .word 0                 # from a point's address to the next chunk's first sample
unopened_records:   .word 0
unopened_cursor:    .word 0
current_plan:       .word 0
next_plan:          .word 0
plans:              .space 2 * PLAN_BYTES
.text

# The one batch that is not full comes first, where the windows are smallest. No records give a batch of none.
.macro next_batch_size size, records
    beqz records, done
    andi size, records, PES - 1
    bnez size, done
    nop
    li size, PES
done:
.endmacro

# Queues the plan of the first unopened batch.
.macro request_plan
    lw $t0, unopened_records
    lw $t1, unopened_cursor
    lw $t2, next_plan
    next_batch_size $t3, $t0
    one_record_per_pe $t3, PLAN_WORDS, RECORD_BYTES
    addiu $t1, $t1, 2 * POINT_ADDRESS
    dmaload.c $t1, $t2
.endmacro

# In: $a1, a list that is sorted by scale class; $v0, its length.
.routine start_requests
    sw $a1, unopened_cursor
    sw $v0, unopened_records
    sw $zero, rows_to_request
    li $t0, FIRST_BUFFER
    sw $t0, chunk_buffer
    la $t0, plans
    sw $t0, next_plan
    addiu $t0, $t0, PLAN_BYTES
    sw $t0, current_plan
    request_plan
    jr $ra
    dmawait 0
.endroutine

# Queues one transfer for each PE. The chunk before must have arrived. In: $a0, the stage's shapes.
.routine request_chunk
    buffer = $t4
    rows_left = $t5
    shape = $t6
    origin = $t7
    size = $a1
    pitch = $a2
    first_row = $a3

    lw buffer, chunk_buffer
    lw rows_left, rows_to_request
    lw pitch, map_pitch
    xori buffer, buffer, FIRST_BUFFER ^ (FIRST_BUFFER + BUFFER_WORDS)
    beqz rows_left, open_batch
    sw buffer, chunk_buffer
    lw first_row, chunk_first_row
    lw $t0, chunk_rows
    lw shape, chunk_shape
    lw origin, chunk_origin
    lw size, chunk_batch_size
    addu first_row, first_row, $t0

request:
    rows = $t0
    lbu rows, 1(shape)
    lbu $t1, 0(shape)
    sw first_row, chunk_first_row
    sltu $t2, rows, rows_left
    bnez $t2, counted
    sll $t1, $t1, 1
    move rows, rows_left
counted:
    multu rows, pitch
    sw rows, chunk_rows
    subu rows_left, rows_left, rows
    sw rows_left, rows_to_request
    addiu $t1, $t1, 1
    dmaset LENGTH, $t1
    dmaset ROW_STEP, $t1
    dmaset ROWS, rows
    dmaset STRIDE, pitch
    dmaset ROW_PE, $zero
    dmaset RUN, $zero
    lw $t0, current_plan
    addiu buffer, buffer, RECORD_WORDS
    lui $t3, 1
    lw $t1, 0($t0)
    loop size, queued
    addu $t2, $t1, origin
    lw $t1, 2 * PLAN_WORDS + 0($t0)
    dmaload $t2, buffer
    addiu $t0, $t0, 2 * PLAN_WORDS
    addu buffer, buffer, $t3
queued:
    mflo $t0
    addu origin, origin, $t0
    jr $ra
    sw origin, chunk_origin

open_batch:
    lw $t0, unopened_records
    lw $t1, unopened_cursor
    beqz $t0, done
    sw $zero, chunk_rows
    next_batch_size size, $t0
    sw size, chunk_batch_size
    one_record_per_pe size, RECORD_WORDS, RECORD_BYTES
    dmaload $t1, buffer
    subu $t0, $t0, size
    sw $t0, unopened_records
    sll $t0, size, RECORD_SHIFT
    addu $t1, $t1, $t0
    sw $t1, unopened_cursor
    lw $t0, current_plan
    lw $t1, next_plan
    sw $t0, next_plan
    sw $t1, current_plan

    # The batch's last point has its largest window.
    sll $t0, size, log2(2 * PLAN_WORDS)
    addu $t0, $t0, $t1
    lhu $t0, 2 * (POINT_SCALE - POINT_ADDRESS - PLAN_WORDS) + 0($t0)
    .assert SHAPE_BYTES == 24, "the shifts below multiply by 24"
    srl $t0, $t0, CLASS_SHIFT
    sll $t1, $t0, 1
    addu $t0, $t0, $t1
    sll $t0, $t0, 3
    addu shape, $a0, $t0
    sw shape, chunk_shape
    lbu $t0, 0(shape)
    addiu $t1, pitch, 2
    multu $t0, $t1
    negu first_row, $t0
    sll rows_left, $t0, 1
    addiu rows_left, rows_left, 1
    request_plan
    lw origin, maps_address
    mflo $t0
    b request
    subu origin, origin, $t0
done:
    return_from $ra
.endroutine
