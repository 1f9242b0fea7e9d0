# Keeps the max_features records of highest contrast, with ties in the order of output, in linear time.
#
# Each record has a rank, a number of 64 bits that is lowest for the best. The rank of the first record to drop, the
# bound, is found a digit at a time, from a histogram of that digit over the ranks that agree with the bound so far.

.include "lists.s"

RANK_WORDS = 4
DIGIT_BITS = 4
DIGITS = 1 << DIGIT_BITS

# Local memory holds one part of the ranks at a time. If there are several, they wait in the other list.
.region digit_counts, WORKSPACE             # and one more, for the ranks that do not agree
RANKS = WORKSPACE + DIGITS + 1
PART_RANKS = (LOCAL_WORDS - RANKS) // RANK_WORDS * PES

# Weights move the digit in work to this bit, a difference in an earlier digit further up, and later words to 0.
DIGIT_PLACE = 16 - DIGIT_BITS
DECIDED_WEIGHT = DIGITS << DIGIT_PLACE

.data
.align 4
digit_totals:   .space 4 * DIGITS
rank_bound:     .space 4 * RANK_WORDS
rank_weights:   .space 4 * RANK_WORDS
.text

# From the highest bit down: the inverse of the contrast in 16, then the octave in 4, y and x in 14 each, the level in
# 2, and the angle in 14. A PE without a record ranks last.
.procedure rank_batch -> vector rank(RANK_WORDS)
    vxor rank(0), [record + point.contrast], 0xffff
    vcmp id, batch_size
    vmov.ge rank(0), 0xffff
    vmul acc, [record + point.y], 1 << 14
    vmac rank(2), [record + point.x], 1
    vadd.mcc rank(1), [record + point.octave], 1, 1 << 12
    vmul.u acc, [record + point.angle], 1 << 14
    vmcc rank(3), [record + point.level], 1 << 14
.endprocedure

# Readies a transfer of the part that starts at record `first`.
.procedure find_part(scalar list, count, first) -> scalar address, batches
    set address, other_list(list) + 2 * RANK_WORDS * first
    set batches, (min(count - first, PART_RANKS) + PES - 1) // PES
    rectangle RANK_WORDS * PES, batches, 2 * RANK_WORDS * PES
    deal RANK_WORDS, RANK_WORDS, 0
.endprocedure

.procedure rank_list(scalar list, count)
    call open_list(list, count)
    .scalar first
    set first, 0
    do
        .scalar place, address
        set place, RANKS
        do
            .vector rank(RANK_WORDS)
            call take_batch
            dmawait 1
            call rank, rank_batch()
            .for word, 0, RANK_WORDS
                vmov [place + word], rank(word)
            .endfor
            set place, place + RANK_WORDS
        until records_left == 0 or place == RANKS + RANK_WORDS * PART_RANKS / PES
        if count > PART_RANKS
            call address, $zero, find_part(list, count, first)
            dmastore address, RANKS
        end
        set first, first + PART_RANKS
    until records_left == 0
.endprocedure

# Adds the digits of the ranks in local memory to digit_totals.
.procedure count_digits(scalar batches)
    .vector bound(RANK_WORDS), one
    .scalar weight(RANK_WORDS), place
    .region rank, [place]
    .for word, 0, RANK_WORDS
        vmov bound(word), lw(rank_bound + 4 * word)
        set weight(word), lw(rank_weights + 4 * word)
    .endfor
    fill digit_counts, DIGITS + 1, 0
    vmov one, 1
    set place, RANKS
    repeat.compact batches, 1
        .vector difference, digit
        vxor.u.mul acc, rank, bound(0), weight(0)
        .for word, 1, RANK_WORDS
            vxor.u.mac.m.us word == RANK_WORDS - 1 ? difference : acc, [rank + word], bound(word), weight(word)
        .endfor
        vmin.u.mul.h digit, difference, DECIDED_WEIGHT >> 8, 65536 >> (DIGIT_PLACE - 8)
        vadd [digit_counts + digit], one, [digit_counts + digit]
        set place, place + RANK_WORDS
    end
    for.plain digit, 0, DIGITS
        vmov sum, [digit_counts + digit]
    end
    for.plain total, digit_totals, digit_totals + 4 * DIGITS, 4
        .scalar found
        pop found
        sw lw(total) + found, 0(total)
    end
.endprocedure

# Leaves a rank_bound that exactly `wanted` records are below. No two ranks are equal, so there is one.
.procedure find_bound(scalar list, count, wanted)
    .for word, 0, RANK_WORDS
        sw 0, rank_bound + 4 * word
        sw 0, rank_weights + 4 * word
    .endfor
    .scalar decided_bits
    set decided_bits, 0
    do
        word = 4 * (decided_bits // 16)
        sw 1 << (decided_bits % 16), rank_weights(word)
        for.plain total, digit_totals, digit_totals + 4 * DIGITS, 4
            sw 0, 0(total)
        end
        .scalar first
        set first, 0
        do
            .scalar address, batches
            call address, batches, find_part(list, count, first)
            if count > PART_RANKS
                dmaload address, RANKS
                dmawait 0
            end
            call count_digits(batches)
            set first, first + PART_RANKS
        until first >= count

        .scalar digit
        set digit, 0
        while lw(4 * digit + digit_totals) <= wanted
            set wanted, wanted - lw(4 * digit + digit_totals)
            set digit, digit + 1
        end
        sw lw(word + rank_bound) | (digit << (DIGIT_PLACE - decided_bits % 16)), rank_bound(word)
        sw DECIDED_WEIGHT, rank_weights(word)
        set decided_bits, decided_bits + DIGIT_BITS
    until wanted == 0
.endprocedure

# The records that stay keep their order.
.procedure keep_strongest(scalar list, count) -> scalar kept
    set kept, count
    cap = lw(max_features)
    if cap <= 0 or cap >= count             # caps of 2^31 and more read as negative
        return
    end
    stage selection
    call rank_list(list, count)
    call find_bound(list, count, cap)
    call open_filter(list, count)
    while records_left > 0
        .vector rank(RANK_WORDS), borrow, bucket
        take_batch_to_deal
        call rank, rank_batch()
        vmov acc, 0
        .for k, 0, RANK_WORDS               # rank - bound, from the lowest word up
            word = RANK_WORDS - 1 - k
            vsub.u.mcc.h word == 0 ? borrow : acc, rank(word), lw(rank_bound + 4 * word), 1
        .endfor
        vand bucket, borrow, KEPT
        call deal_batch(bucket)
    end
    close_filter list, kept
.endprocedure
