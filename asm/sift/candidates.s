# Each PE with a hit writes its record into the ring, and a transfer takes that to the end of first_list.

.include "extrema.s"

# Below the ring's base. A pair of steps has two places, which last until the next pair's wait for transfers.
ODD_STEP_SHIFT = RECORD_WORDS - ROW
CANDIDATE = -RECORD_WORDS - ODD_STEP_SHIFT
.assert RING_WORDS - CANDIDATE + 2 * ROW <= LOCAL_WORDS, "the candidates' records do not fit"

# Every hit adds this and its PE's number to one sum, which then tells how many there are, and the last of them.
TALLY_UNIT = 32768
.assert PES * (PES - 1) / 2 < TALLY_UNIT, "the PEs' numbers reach the count"

lists_go_on = $t1

# Tests what is left of the lists, and records the hits.
.macro finish_extrema is_odd_step
    pop lists_go_on
    pop $t0
    addiu second_column, ring, is_odd_step ? ODD_STEP_SHIFT : 0
    subu $t0, $t0, lists_go_on
    bltzal $t0, record_candidates
    stage extrema
.endmacro

# A round takes the newest hit of every PE, and only counts them if the list is full.
# In: lists_go_on; second_column, the base of the step's place for records.
.routine record_candidates
    slot = v1
    earlier_hits = v2
    centre = v16
    hit_id = v17                            # each PE's number if it has a hit, else -1
    .function after(axis) = v(18 + axis)
    .function before(axis) = v(21 + axis)
    .function twist(pair) = v(24 + pair)
    .function along(axis) = axis == 0 ? 1 : axis == 1 ? ROW : PLANE
    .function field(word) = [second_column + CANDIDATE + word]
    at = [ring + LINKS + hits]
    hit_pe = $t0
    tally = $t1
    has_earlier = $t2
    place = $t3
    cursor = $t4
    source = $t5
    room = $t6
    map_rows = $a0
    width = $a1

    bnez lists_go_on, test
round:
    vsrl slot, hits, SLOT_SHIFT             || li $at, 1
    vcmp hits, 0                            || dmaset ROWS, $at
    vfirst.ne                               || dmaset RUN, $zero
    vadd.u.ne sum, id, TALLY_UNIT           || li $at, RECORD_WORDS
    vsel.ne hit_id, id, -1                  || dmaset LENGTH, $at
    vmov centre, at                         || lw cursor, first_list
    vmov after(0), [at + along(0)]          || lw room, list_capacity
    vmov after(1), [at + along(1)]          || lw map_rows, earlier_map_rows
    vmov after(2), [at + along(2)]          || lw width, octave_width
    vmov earlier_hits, [ring + LINKS + slot]    || sll $at, candidate_count, RECORD_SHIFT
    vmov before(0), [at - along(0)]         || addu cursor, cursor, $at
    vmov before(1), [at - along(1)]         || addiu place, second_column, CANDIDATE
    vmov before(2), [at - along(2)]         || andi place, place, LOCAL_WORDS - 1
    .for pair, 0, 3
        a = along(pair // 2)
        b = along(min(pair + 1, 2))
        vmov acc, [at + a + b]
        vmac acc, [at + a - b], -1
        vmac acc, [at - a + b], -1
        vmac.s twist(pair), [at - a - b], 1
        .if pair == 0
            vmov.u sum, earlier_hits
        .endif
    .endfor

    # The stores come last, as an indexed load would wait for each.
    .for axis, 0, 3
        vsub.s field(CANDIDATE_SLOPE + axis), after(axis), before(axis)
        vmul acc, centre, -8
        vadd.mac.s field(CANDIDATE_CURVATURE + axis), after(axis), before(axis), 4
    .endfor
    vmov field(CANDIDATE_CURVATURE + 3), twist(0)   || pop hit_pe
    vmov field(CANDIDATE_CURVATURE + 4), twist(1)   || pop tally
    vmov field(CANDIDATE_CURVATURE + 5), twist(2)
    vadd field(CANDIDATE_SLOT), slot, octave_slots  || sll source, hit_pe, 16
    vmov field(CANDIDATE_BLOCK_X), block_x  || srl $at, tally, log2(TALLY_UNIT)
    vmov field(CANDIDATE_VALUE), centre     || addu candidate_count, candidate_count, $at
    vmov field(CANDIDATE_STEP), step        || subu room, room, candidate_count
    vmov field(CANDIDATE_HEIGHT), height    || or $at, room, hit_pe
    vmov field(CANDIDATE_MAP_ROWS), map_rows    || pop has_earlier
    vmov field(CANDIDATE_WIDTH), width      || bltz $at, recorded
    vmov hits, earlier_hits                 || addiu tally, tally, -TALLY_UNIT
transfer:
    or source, source, place
    bne tally, hit_pe, next_hit
    dmastore cursor, source
recorded:
    bnez has_earlier, again
    nop
    return_from $ra

next_hit:
    vcmp hit_id, hit_pe                     || subu tally, tally, hit_pe
    addiu tally, tally, -TALLY_UNIT
    srl $at, tally, log2(TALLY_UNIT)
    bnez $at, ask
    addiu cursor, cursor, RECORD_BYTES
    sll source, tally, 16
    b transfer
    move hit_pe, tally
ask:
    vfirst.gt                               || pop hit_pe
    b transfer
    sll source, hit_pe, 16

again:
    b round
    dmawait 0

test:
    test_listed
    pop lists_go_on
    beqz lists_go_on, round
    nop
    b test
    nop
.endroutine
