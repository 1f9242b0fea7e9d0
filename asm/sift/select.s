# Keeps the max_features features of highest contrast, with ties by output order.
# In and out: $v0 features in first_list, whose order stays.
#
# A feature's first words are one long number that ranks it. The rank of the first feature to drop is found a bit at
# a time, by counting the features ahead of a trial value.

.include "lists.s"

RESIDENT_BATCHES = (LOCAL_WORDS - WORKSPACE) // POINT_RANK_WORDS

.data
.align 4
selection_link:     .word 0
rank_bound:         .space 2 * POINT_RANK_WORDS
.text

.function bound_word(k) = k == 0 ? $t8 : k == 1 ? $t9 : k == 2 ? $a2 : k == 3 ? $a3 : k == 4 ? $k1 : $gp

.macro load_rank_bound
    .for k, 0, POINT_RANK_WORDS
        lhu bound_word(k), rank_bound + 2 * k
    .endfor
.endmacro

# Leaves acc >> 16 at -1 if the record ranks ahead of the bound, else at 0.
.macro compare_rank record
    vsub.u acc, [record + POINT_ANGLE], bound_word(POINT_ANGLE)
    vsub.u.mcc acc, [record + POINT_LEVEL], bound_word(POINT_LEVEL), 1
    vsub.u.mcc acc, [record + POINT_X], bound_word(POINT_X), 1
    vsub.u.mcc acc, [record + POINT_Y], bound_word(POINT_Y), 1
    vsub.mcc acc, [record + POINT_OCTAVE], bound_word(POINT_OCTAVE), 1
    vsub.u.mcc acc, [record + POINT_CONTRAST], bound_word(POINT_CONTRAST), -1
.endmacro

resident_cursor = $s0                       # the part of the list whose ranks are in local memory

# Out: $v1, how many of the $v0 features rank ahead of the bound.
.routine count_ahead
    records = $t6
    place = $s1
    tally = v1

    load_rank_bound
    li $v1, 0
    lw list_cursor, first_list
    move records_left, $v0
part:
    li records, RESIDENT_BATCHES * PES / 4  # in range of an immediate at every array size
    sll records, records, 2
    sltu $t0, records_left, records
    beqz $t0, sized
    li place, WORKSPACE
    move records, records_left
sized:
    beq resident_cursor, list_cursor, count
    move $t0, records
    move resident_cursor, list_cursor
    move $t1, list_cursor
load:
    vmov [place + POINT_CONTRAST], 0        # ranks last, for a PE that gets no record
    at_most $t2, $t0, PES
    one_record_per_pe $t2, POINT_RANK_WORDS, RECORD_BYTES
    dmaload $t1, place
    addiu $t1, $t1, PES * RECORD_BYTES
    subu $t0, $t0, $t2
    bnez $t0, load
    addiu place, place, POINT_RANK_WORDS
    dmawait 0

count:
    vmov tally, 0                           || addiu $t0, records, PES - 1
    srl $t0, $t0, log2(PES)
    li place, WORKSPACE
    loop $t0, counted
    compare_rank [place]
    vmcc tally, tally, 1                    || addiu place, place, POINT_RANK_WORDS
counted:
    vmov sum, tally                         || sll $t0, records, RECORD_SHIFT
    addu list_cursor, list_cursor, $t0
    pop $t0
    subu records_left, records_left, records
    bnez records_left, part
    subu $v1, $v1, $t0
    return_from $ra
.endroutine

.routine select_features
    word = $s2
    bit = $s3
    wanted = $s4

    lw wanted, max_features
    beqz wanted, done
    sltu $t0, wanted, $v0
    beqz $t0, done
    sw $ra, selection_link

    # From the best rank there is: all contrast, and the lowest octave. Flipping a bit moves the bound back.
    stage selection
    li $t0, 0x8000ffff
    sw $t0, rank_bound
    sw $zero, rank_bound + 4
    sw $zero, rank_bound + 8
    li resident_cursor, -1
    li word, 0
next_word:
    li bit, 0x8000
next_bit:
    lhu $s5, rank_bound(word)
    xor $t0, $s5, bit
    jal count_ahead
    sh $t0, rank_bound(word)
    sltu $t0, wanted, $v1
    beqz $t0, decided
    srl bit, bit, 1
    sh $s5, rank_bound(word)
decided:
    bnez bit, next_bit
    sltiu $t0, word, 2 * (POINT_RANK_WORDS - 1)
    bnez $t0, next_word
    addiu word, word, 2

    load_rank_bound
    sw $zero, appended_count
    call open_list
batch:
    jal take_batch
    dmawait 0
    compare_rank [RECORD]
    vmcc read_out_value, v0, 0              || li $a0, RECORD
    vand read_out_value, read_out_value, RECORD_WORDS   || jal append_records
    nop
    next_batch batch
    dmawait 0
    lw $v0, appended_count
    lw $ra, selection_link
done:
    return_from $ra
.endroutine
