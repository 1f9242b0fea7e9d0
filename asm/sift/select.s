# Keeps the max_features records of highest contrast, with ties in the order of output, in linear time.
#
# A record's first words are one long number that ranks it. The rank of the first record to drop, the bound, is found
# a digit at a time, from a histogram of that digit over the records that agree with the bound so far.

.include "lists.s"

RANK_WORDS = point.angle + 1
DIGIT_BITS = 4
DIGITS = 1 << DIGIT_BITS

.region digit_counts, WORKSPACE             # and one more, for the records that do not agree
RANKS = WORKSPACE + DIGITS + 1
RESIDENT_RANKS = (LOCAL_WORDS - RANKS) // RANK_WORDS * PES

# The bound starts as the best rank there is. Flipping a bit moves it back, so a digit is an exclusive or with it.
.function best_rank(word) = word == point.contrast ? 0xffff : word == point.octave ? 0x8000 : 0

# A word's weight moves the digit in work to this bit, a difference in an earlier digit further up, and later words to 0.
DIGIT_PLACE = 16 - DIGIT_BITS
DECIDED_WEIGHT = DIGITS << DIGIT_PLACE

.data
.align 4
digit_totals:   .space 4 * DIGITS
rank_bound:     .space 4 * RANK_WORDS
rank_weights:   .space 4 * RANK_WORDS
.text

.procedure load_ranks(scalar list, count)
    .scalar place
    set place, RANKS
    for.plain first, 0, count, PES
        .for word, 0, RANK_WORDS            # ranks last, for a PE that gets no record
            vmov [place + word], 0
        .endfor
        record_in_each_pe min(count - first, PES), RANK_WORDS, RECORD_BYTES
        dmaload list + first * RECORD_BYTES, place
        set place, place + RANK_WORDS
    end
    dmawait 0
.endprocedure

# Adds the digits of the ranks in local memory to digit_totals.
.procedure count_digits(scalar count)
    .vector bound(RANK_WORDS), one
    .scalar weight(RANK_WORDS), place
    .region rank, [place]
    .for word, 0, RANK_WORDS
        vmov bound(word), lw(rank_bound + 4 * word)
        set weight(word), lw(rank_weights + 4 * word)
    .endfor
    .for digit, 0, DIGITS + 1
        vmov [digit_counts + digit], 0
    .endfor
    vmov one, 1
    set place, RANKS
    repeat.compact (count + PES - 1) // PES, 1
        .vector difference, digit
        vxor.u.mul acc, rank, bound(0), weight(0)
        .for word, 1, RANK_WORDS
            vxor.u.mac.m.us word == RANK_WORDS - 1 ? difference : acc, [rank + word], bound(word), weight(word)
        .endfor
        vmin.u.mul.h digit, difference, DECIDED_WEIGHT >> 8, 65536 >> (DIGIT_PLACE - 8)
        vadd [digit_counts + digit], one, [digit_counts + digit]
        set place, place + RANK_WORDS
    end
    .for digit, 0, DIGITS
        vmov sum, [digit_counts + digit]
    .endfor
    for.plain total, digit_totals, digit_totals + 4 * DIGITS, 4
        .scalar found
        pop found
        sw lw(total) + found, 0(total)
    end
.endprocedure

# Leaves a rank_bound that exactly `wanted` records are ahead of. No two ranks are equal, so there is one.
.procedure find_bound(scalar list, count, wanted)
    .for word, 0, RANK_WORDS
        sw best_rank(word), rank_bound + 4 * word
        sw 0, rank_weights + 4 * word
    .endfor
    .scalar decided_bits
    set decided_bits, 0
    do
        word = 4 * (decided_bits // 16)
        sw 1 << (decided_bits % 16), rank_weights(word)
        .for digit, 0, DIGITS
            sw 0, digit_totals + 4 * digit
        .endfor
        for first, 0, count, RESIDENT_RANKS
            part = min(count - first, RESIDENT_RANKS)
            if decided_bits == 0 or count > RESIDENT_RANKS
                call load_ranks(list + first * RECORD_BYTES, part)
            end
            call count_digits(part)
        end

        .scalar digit
        set digit, 0
        while lw(4 * digit + digit_totals) <= wanted
            set wanted, wanted - lw(4 * digit + digit_totals)
            set digit, digit + 1
        end
        sw lw(word + rank_bound) ^ (digit << (DIGIT_PLACE - decided_bits % 16)), rank_bound(word)
        sw DECIDED_WEIGHT, rank_weights(word)
        set decided_bits, decided_bits + DIGIT_BITS
    until wanted == 0
.endprocedure

# The records that stay keep their order.
.procedure keep_strongest(scalar list, count) -> scalar kept
    set kept, count
    cap = lw(max_features)
    if cap <= 0 or cap >= count             # the first also takes caps of 2^31 and more
        return
    end
    stage selection
    call find_bound(list, count, cap)
    open_filter list, count
    while records_left > 0
        take_batch_to_deal
        # Rank less bound, from the last word up. It borrows if the record is ahead.
        .vector borrow, bucket
        .function bound(word) = lw(rank_bound + 4 * word)
        vsub.u acc, [record + point.angle], bound(point.angle)
        vsub.u.mcc acc, [record + point.level], bound(point.level), 1
        vsub.u.mcc acc, [record + point.x], bound(point.x), 1
        vsub.u.mcc acc, [record + point.y], bound(point.y), 1
        vsub.mcc acc, [record + point.octave], bound(point.octave), 1
        vsub.u.mcc.h borrow, [record + point.contrast], bound(point.contrast), -1
        vand bucket, borrow, KEPT
        call deal_batch(bucket)
    end
    close_filter list, kept
.endprocedure
