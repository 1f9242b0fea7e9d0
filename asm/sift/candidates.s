# Extrema leave the array through the adder trees, one at a time, with their derivatives. They gather in one of two
# buffers in data memory, while the other is on its way to first_list.

.include "extrema.s"

BUFFER_BYTES = 16 * RECORD_BYTES

.data
.align 4
candidate_count:    .word 0
other_buffer:       .word 0
candidate_buffers:  .space 2 * BUFFER_BYTES
.text

.routine open_candidates
    sw $zero, candidate_count
    la next_candidate, candidate_buffers
    addiu candidates_full, next_candidate, BUFFER_BYTES
    jr $ra
    sw candidates_full, other_buffer
.endroutine

# Queues the buffer, or only counts it if the list is full. All earlier transfers must have finished.
# Changes $t0..$t4.
.routine flush_candidates
    start = $t0
    bytes = $t1
    count = $t2
    addiu start, candidates_full, -BUFFER_BYTES
    beq start, next_candidate, done
    subu bytes, next_candidate, start
    lw count, candidate_count
    lw next_candidate, other_buffer
    lw $t4, list_capacity
    sw start, other_buffer
    srl $t3, bytes, RECORD_SHIFT
    addu $t3, $t3, count
    sw $t3, candidate_count
    sltu $t4, $t4, $t3
    bnez $t4, done
    addiu candidates_full, next_candidate, BUFFER_BYTES
    lw $t3, first_list
    srl bytes, bytes, 1
    dmaset LENGTH, bytes
    one_row_in_one_pe
    sll count, count, RECORD_SHIFT
    addu $t3, $t3, count
    dmastore.c $t3, start
done:
    return_from $ra
.endroutine

# Records every hit of one test, at about 60 cycles each. Changes $t0..$t4 and $t6.
.routine record_candidates
    centre = v19
    at = [ring + LINKS + hit_link]
    .function along(axis) = axis == 0 ? 1 : axis == 1 ? ROW : PLANE

    vcmp hit_id, hit_pe                     || lw $t0, earlier_map_rows
    vfirst.gt                               || lw $t1, octave_width
    vmov centre, at                         || sh step, 2 * CANDIDATE_STEP + 0(next_candidate)
    vadd.eq sum, hit_slot, octave_slots     || sh height, 2 * CANDIDATE_HEIGHT + 0(next_candidate)
    vmov.eq sum, block_x                    || sh $t0, 2 * CANDIDATE_MAP_ROWS + 0(next_candidate)
    vmov.eq sum, at                         || sh $t1, 2 * CANDIDATE_WIDTH + 0(next_candidate)
    .for axis, 0, 3
        vmov acc, [at + along(axis)]
        vmac.s.eq sum, [at - along(axis)], -1
    .endfor
    .for axis, 0, 3
        vsub.mul acc, centre, [at + along(axis)], -4
        vsub.mac.s.eq sum, centre, [at - along(axis)], -4
    .endfor
    .for pair, 0, 3
        a = along(pair // 2)
        b = along(min(pair + 1, 2))
        vmov acc, [at + a + b]
        vmac acc, [at + a - b], -1
        vmac acc, [at - a + b], -1
        vmac.s.eq sum, [at - a - b], 1
    .endfor

    pop hit_pe
    .for word, 0, CANDIDATE_STEP / 3
        pop $t0
        pop $t1
        pop $t2
        sh $t0, 6 * word + 0(next_candidate)
        sh $t1, 6 * word + 2(next_candidate)
        sh $t2, 6 * word + 4(next_candidate)
    .endfor
    addiu next_candidate, next_candidate, RECORD_BYTES
    beq next_candidate, candidates_full, flush
    move $t6, $ra
recorded:
    bgez hit_pe, record_candidates
    nop
    return_from $ra

flush:
    jal flush_candidates
    dmawait 0
    b recorded
    move $ra, $t6
.endroutine
