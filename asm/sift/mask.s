# Drops the points whose nearest pixel is 0 in the job's mask.
# In and out: $v0 points in second_list, whose order stays.

.include "lists.s"

.data
.align 4
mask_addresses:     .space 4 * (PES + 1)
.text

.routine apply_mask
    link = $fp
    octave = v1
    pixel_size = v2                         # in half pixels of the image
    x = v3
    y = v4

    lw $t0, mask_stride
    beqz $t0, done
    move link, $ra
    beqz $v0, done
    sw $zero, appended_count
    stage mask
    call open_list
batch:
    jal take_batch
    dmawait 0
    vadd octave, [RECORD + POINT_OCTAVE], 1
    vmov pixel_size, 1
    .for bit, 0, 4
        vand v5, octave, 1 << bit
        vcmp v5, 0
        vmul.gt pixel_size, pixel_size, 1 << (1 << bit)
    .endfor
    .for axis, 0, 2
        vmul v5, [RECORD + POINT_X - axis], pixel_size
        vmul.r.h acc, v5, 32768
        vadd.mac.h v(3 + axis), [RECORD + POINT_X_OFFSET - axis], [RECORD + POINT_X_OFFSET - axis], pixel_size
    .endfor
    lhu $t0, mask_stride
    lhu $t1, mask_address
    lhu $t2, mask_stride + 2
    lhu $t3, mask_address + 2
    vmul acc, y, $t0
    vadd.u.mac [WORKSPACE], x, $t1, 1
    vmcc acc, y, $t2
    vmac [WORKSPACE + 1], $t3, 1

    # The addresses reach the control unit through the list that is not in use.
    one_row_in_one_pe
    sll $t0, batch_size, 1
    dmaset LENGTH, $t0
    li $t0, 2
    dmaset RUN, $t0
    lw $t0, first_list
    li $t1, WORKSPACE
    dmastore $t0, $t1
    la $t2, mask_addresses
    dmaload.c $t0, $t2
    dmawait 0
    li $t0, 1
    dmaset LENGTH, $t0
    lui $t3, 1
    lw $t0, 0($t2)
    loop batch_size, fetched
    dmaload.b $t0, $t1
    lw $t0, 4($t2)
    addiu $t2, $t2, 4
    addu $t1, $t1, $t3
fetched:
    dmawait 0
    vmin.mul read_out_value, [WORKSPACE], 1, RECORD_WORDS   || jal append_records
    li $a0, RECORD
    next_batch batch
    dmawait 0
    lw $v0, appended_count
done:
    return_from link
.endroutine
