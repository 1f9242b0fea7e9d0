# Drops the rejected candidates and sorts the points by scale class, so that the windows of a batch are about one size.
# In:  $v0 records in first_list; the BUCKET_SIZES of refine.s.
# Out: $v0 points in second_list.

.include "refine.s"

.data
.align 4
bucket_cursors:     .space BUCKET_END
.text

.routine sort_points
    link = $fp
    stage sort
    move link, $ra
    call open_list

    # Each bucket starts where the one before ends.
    bucket = $s1
    lw $t0, second_list
    li $v0, 0
    sw $t0, current_list
    sw list_cursor, bucket_cursors          # the rejected overwrite what has been read, as empty transfers are slow
    li bucket, 4
    li $t1, CLASSES
    loop $t1, placed
    vmov.u sum, [bucket + BUCKET_SIZES]     || sw $t0, bucket_cursors(bucket)
    pop $t2
    addiu bucket, bucket, 4
    addu $v0, $v0, $t2
    sll $t2, $t2, RECORD_SHIFT
    addu $t0, $t0, $t2
placed:
    beqz records_left, done
    nop

batch:
    jal take_batch
    dmawait 0
    vmov read_out_value, [RECORD + POINT_BUCKET]    || jal read_out
    nop
    cursor = $t0
    last_bucket = $t1
    place = $t2
    next_pe = $t3
    value = $t4
    one_row_in_one_pe
    la value, pe_values
    lhu bucket, 0(value)
    li place, RECORD
    lui next_pe, 1
    loop batch_size, scattered
    lw cursor, bucket_cursors(bucket)
    move last_bucket, bucket
    lhu bucket, 2(value)
    dmastore cursor, place
    addiu cursor, cursor, RECORD_BYTES
    sw cursor, bucket_cursors(last_bucket)
    addiu value, value, 2
    addu place, place, next_pe
scattered:
    next_batch batch
done:
    jr link
    dmawait 0
.endroutine
