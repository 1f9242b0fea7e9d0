# Keeps the max_features records of highest contrast, with ties by output order.
# In and out: $v0 records in current_list, whose order stays.
#
# A record's first words are one long number that ranks it. The rank of the first record to drop, the bound, is found
# a digit at a time, from a histogram of that digit over the records that agree with the bound so far.

.include "lists.s"

DIGIT_BITS = 4
DIGITS = 1 << DIGIT_BITS
DIGIT_COUNTS = WORKSPACE                    # one more takes the records that do not agree
RANKS = DIGIT_COUNTS + DIGITS + 1
RESIDENT_BATCHES = (LOCAL_WORDS - RANKS) // POINT_RANK_WORDS

.data
.align 4
selection_link:     .word 0
digit_totals:       .space 4 * DIGITS
rank_weights:       .space 4 * POINT_RANK_WORDS
rank_bound:         .space 2 * POINT_RANK_WORDS
.text

.function bound_word(k) = v(16 + k)
.function weight_word(k) = k == 0 ? $t8 : k == 1 ? $t9 : k == 2 ? $a2 : k == 3 ? $a3 : k == 4 ? $k1 : $gp

.macro load_rank_bound
    .for k, 0, POINT_RANK_WORDS
        lhu $t0, rank_bound + 2 * k
        vmov bound_word(k), $t0             || lw weight_word(k), rank_weights + 4 * k
    .endfor
.endmacro

resident_cursor = $s0                       # the part of the list whose ranks are in local memory

# Fills digit_totals. rank_weights move the digit in work to bit 12, and any difference before it further up.
.routine count_digits
    records = $t6
    place = $s1
    digit = v1

    load_rank_bound
    .for k, 0, DIGITS
        sw $zero, digit_totals + 4 * k
    .endfor
    lw list_cursor, current_list
    move records_left, $v0
part:
    li records, RESIDENT_BATCHES * PES
    sltu $t0, records_left, records
    beqz $t0, sized
    li place, RANKS
    move records, records_left
sized:
    beq resident_cursor, list_cursor, count
    move $t0, records
    move resident_cursor, list_cursor
    move $t1, list_cursor
load:
    .for k, 0, POINT_RANK_WORDS             # ranks last, for a PE that gets no record
        vmov [place + k], 0
    .endfor
    at_most $t2, $t0, PES
    one_record_per_pe $t2, POINT_RANK_WORDS, RECORD_BYTES
    dmaload $t1, place
    addiu $t1, $t1, PES * RECORD_BYTES
    subu $t0, $t0, $t2
    bnez $t0, load
    addiu place, place, POINT_RANK_WORDS
    dmawait 0

count:
    .for k, 0, DIGITS + 1
        vmov [DIGIT_COUNTS + k], 0
    .endfor
    vmov digit, DIGITS                      || addiu $t0, records, PES - 1
    srl $t0, $t0, log2(PES)
    li place, RANKS
    loop $t0, counted
    vxor.u.mul acc, [place], bound_word(0), weight_word(0)
    .for k, 1, POINT_RANK_WORDS
        vxor.u.mac.m.us v3, [place + k], bound_word(k), weight_word(k)
    .endfor
    vmov acc, 1                             || addiu place, place, POINT_RANK_WORDS
    vmac [DIGIT_COUNTS + digit], [DIGIT_COUNTS + digit], 1
    vmin.u.mul.h digit, v3, DIGITS * DIGITS, 65536 / DIGITS
counted:
    vmov acc, 1
    vmac [DIGIT_COUNTS + digit], [DIGIT_COUNTS + digit], 1
    .for k, 0, DIGITS
        vmov sum, [DIGIT_COUNTS + k]
    .endfor
    li $t2, DIGITS
    la place, digit_totals
    loop $t2, added
    pop $t0
    lw $t1, 0(place)
    addiu place, place, 4
    addu $t0, $t0, $t1
    sw $t0, -4(place)
added:
    sll $t0, records, RECORD_SHIFT
    subu records_left, records_left, records
    bnez records_left, part
    addu list_cursor, list_cursor, $t0
    return_from $ra
.endroutine

.routine keep_strongest
    word = $s2
    shift = $s3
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
    .for k, 0, POINT_RANK_WORDS
        sw $zero, rank_weights + 4 * k
    .endfor
    li resident_cursor, -1
    li word, 0
next_word:
    li shift, 16 - DIGIT_BITS
next_digit:
    li $t0, 4096
    srlv $t0, $t0, shift
    sll $s5, word, 1
    jal count_digits
    sw $t0, rank_weights($s5)
    li $t1, -4
pass:
    lw $t0, digit_totals + 4($t1)
    addiu $t1, $t1, 4
    subu wanted, wanted, $t0
    bgez wanted, pass
    srl $t2, $t1, 2
    addu wanted, wanted, $t0
    lhu $t0, rank_bound(word)
    sllv $t2, $t2, shift
    xor $t0, $t0, $t2
    beqz wanted, found
    sh $t0, rank_bound(word)
    bnez shift, next_digit
    addiu shift, shift, -DIGIT_BITS
    lui $t0, 1
    sw $t0, rank_weights($s5)
    b next_word
    addiu word, word, 2

found:
    load_rank_bound
    sw $zero, appended_count
    call open_list
batch:
    jal take_batch
    dmawait 0
    # The borrow is -1 if the record ranks ahead of the bound.
    vsub.u acc, [RECORD + POINT_ANGLE], bound_word(POINT_ANGLE)
    vsub.u.mcc acc, [RECORD + POINT_LEVEL], bound_word(POINT_LEVEL), 1
    vsub.u.mcc acc, [RECORD + POINT_X], bound_word(POINT_X), 1
    vsub.u.mcc acc, [RECORD + POINT_Y], bound_word(POINT_Y), 1
    vsub.mcc acc, [RECORD + POINT_OCTAVE], bound_word(POINT_OCTAVE), 1
    vsub.u.mcc acc, [RECORD + POINT_CONTRAST], bound_word(POINT_CONTRAST), -1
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
