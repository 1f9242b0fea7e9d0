# For each query, exactly the two nearest of a set of descriptors, and Lowe's ratio test. `match` and `find` share it.
#
# Each PE holds a query of each of several batches, and the control unit broadcasts the set. With the sums taken over a
# descriptor's pairs of bytes,
#
#     |q - d|^2 = sum (q0 - q1)^2 + sum (d0 - d1)^2 + 2 sum (q1 - d0) (q0 - d1).
#
# The first two sums are the `spread` of q and of d, and are computed once. The third takes a `vbytes` for each pair.
#
# The set is taken in groups, and only the nearest of each is ranked. That misses the second nearest only if it shares the
# nearest's group, so that one group is looked at again.
#
# A descriptor of the set has a note in external memory, which opens with its spread. The program that includes this
# file first defines:
#
#     NOTE_BYTES                      the size of a note
#     CHUNK                           how many descriptors a transfer brings into data memory: whole groups
#     LABEL_WORDS                     by how many words the result names a descriptor
#     label(number, note, k, word)    those, for the k-th after the one that has this number and note
#
# It also gives `chunks` twice CHUNK_BYTES of data memory: one chunk is read while the other arrives.

.include "lib/transfers.inc"

PAIRS = 64
GROUP = 4
CHUNK_NOTES = CHUNK * 2 * PAIRS
CHUNK_BYTES = CHUNK_NOTES + CHUNK * NOTE_BYTES

# A key orders the set for one query. It is TAGS (|q - d|^2 - the spread of q) plus a tag, in two words. The tag is the
# descriptor's place in the present chunk, from GROUP, or else 0. Spreads are held times TAGS too.
TAGS = 128
FAR = 0x4000                                # in a key's upper word: beyond any descriptor
KEYS = GROUP + CHUNK
TAG_MASK = (1 << ceil(log2(KEYS))) - 1      # a spread may use the bits between this and TAGS
.assert CHUNK % GROUP == 0, "a chunk must be of whole groups"
.assert KEYS <= TAGS, "a chunk's descriptors must have tags"
.assert CHUNK > 0, "matching needs more data memory"

# Local memory. A query's words are:
SPREAD = 0
OWN = 2                                     # for the including program
NEAREST = OWN + LABEL_WORDS                 # the label of the best
BEST = NEAREST + LABEL_WORDS                # the lowest key
SECOND = BEST + 2
SWAPPED = SECOND + 2                        # the descriptor, with each word's bytes swapped
QUERY_WORDS = SWAPPED + PAIRS

HEAD_WORDS = 12                             # may arrive in front of a descriptor
.region arrived, HEAD_WORDS
.region labels, 0                           # of the present chunk, once all queries have arrived: a word of each at a time
.region keys, LABEL_WORDS * CHUNK           # likewise, for one batch and by tag. The group of tag 0 is FAR
QUERIES = max(HEAD_WORDS + PAIRS, LABEL_WORDS * CHUNK + 2 * KEYS)
RESIDENT_BATCHES = (LOCAL_WORDS - QUERIES) // QUERY_WORDS
.assert RESIDENT_BATCHES > 0, "matching needs more local memory"

# Makes the descriptors in `arrived` the queries at local address `at`.
.procedure prepare_queries(scalar at)
    .region query, [at]
    .vector low, high
    STEP = 8
    for.plain pair, 0, PAIRS, STEP
        swapped = [query + SWAPPED + pair]
        .for k, 0, STEP
            vmul.u.m [swapped + k], [arrived + pair + k], 0x10001
        .endfor
    end
    vmov acc, 0
    for.plain pair, 0, PAIRS, STEP
        swapped = [query + SWAPPED + pair]
        .for k, 0, STEP
            vbytes.mac low, [arrived + pair + k], [swapped + k]
        .endfor
    end
    vmac.h high, v0, 0
    vmul.u [query + SPREAD], low, -TAGS
    vmcc [query + SPREAD + 1], high, -TAGS
    .for word, 0, LABEL_WORDS
        vmov [query + NEAREST + word], 0
    .endfor
    .for half, 0, 2
        vmov [query + BEST + half], half * FAR
        vmov [query + SECOND + half], half * FAR
    .endfor
.endprocedure

# Leaves the lower of two keys in the first.
.macro keep_lower low, high, other_low, other_high
    vmin.set high, high, other_high
    vmin.u.eq low, low, other_low
    vmov.gt low, other_low
.endmacro

# Takes in key `k` of a group. The group's lowest is handed on from key to key, and ranked in place of the next first.
.macro rank_step best, second, low, high, k
    .if k > 0
        keep_lower low(k), high(k), low(k - 1), high(k - 1)
    .else
        .vector loser(2)
        LAST = GROUP - 1
        vmax.set loser(1), best(1), high(LAST)
        vmin best(1), best(1), high(LAST)
        vsel.gt loser(0), best(0), low(LAST)
        vmax.u.eq loser(0), best(0), low(LAST)
        vmin.u.eq best(0), best(0), low(LAST)
        vmov.gt best(0), low(LAST)
        keep_lower second(0), second(1), loser(0), loser(1)
    .endif
.endmacro

# Gives `second` the keys that the best has hidden in its group, and stores both with the best's label.
.macro end_chunk query, best, second
    .vector tag, nearest(LABEL_WORDS)
    vand tag, best(0), TAG_MASK
    .for word, 0, LABEL_WORDS
        vmov nearest(word), [labels + word * CHUNK - GROUP + tag]
    .endfor
    .for k, 1, GROUP
        .vector other
        vxor other, tag, k
        keep_lower second(0), second(1), [keys + other], [keys + KEYS + other]
    .endfor
    .barrier                                # a store would hold those reads up
    vsub [query + BEST], best(0), tag
    vmov [query + BEST + 1], best(1)
    vcmp tag, 0
    .for word, 0, LABEL_WORDS
        vmov.gt [query + NEAREST + word], nearest(word)
    .endfor
    .for half, 0, 2
        vmov [query + SECOND + half], second(half)
    .endfor
.endmacro

# Shows a chunk's groups to the queries at `at`, in 290 cycles each. The passes are overlapped here, since the compiler
# would need a second copy of the body: a key is taken in while the next is made, and each pass loads the next one's
# first words.
.macro compare_chunk chunk, groups, at
    AHEAD = 3
    .region query, [at]
    .vector best(2), second(2), low(GROUP), high(GROUP)
    .scalar values, note, tag, ahead(AHEAD)
    .for half, 0, 2
        vmov best(half), [query + BEST + half]
        vmov second(half), [query + SECOND + half]
    .endfor
    .for k, GROUP - 2, GROUP                # before the first come keys that lose
        vmov low(k), 0
        vmov high(k), FAR
    .endfor
    set values, chunk
    set note, chunk + CHUNK_NOTES
    set tag, GROUP
    .for word, 0, AHEAD
        set ahead(word), lhu(values + 2 * word)
    .endfor
    repeat.plain groups, 1
        .for k, 0, GROUP
            .vector products
            vbytes acc, [query + SWAPPED], ahead(0)
            .for pair, 1, PAIRS
                word = pair < AHEAD ? ahead(pair) : lhu(values + 2 * (k * PAIRS + pair))
                vbytes.mac pair == PAIRS - 1 ? products : acc, [query + SWAPPED + pair], word
            .endfor
            # The key is 256 times the products, plus the spread and the tag.
            vmac acc, lbu(note + (k * NOTE_BYTES + 1)), 1
            vmac.m high(k):[keys + KEYS + tag], lhu(note + (k * NOTE_BYTES + 2)), 256
            rank_step best, second, low, high, (k - 1) % GROUP
            vmov acc, lhu(note + k * NOTE_BYTES) + tag
            vmac low(k):[keys + tag], products, 256
            set tag, tag + 1
            .for word, 0, AHEAD
                set ahead(word), lhu(values + 2 * ((k + 1) * PAIRS + word))
            .endfor
        .endfor
        set values, values + GROUP * 2 * PAIRS
        set note, note + GROUP * NOTE_BYTES
    end
    rank_step best, second, low, high, GROUP - 1
    rank_step best, second, low, high, 0
    end_chunk query, best, second
.endmacro

# Fills a chunk's last group up with descriptors whose keys are FAR or more.
.macro pad_chunk chunk, count
    for place, count, (count + GROUP - 1) & -GROUP
        sw FAR << 16, 0(chunk + CHUNK_NOTES + place * NOTE_BYTES)
        values = chunk + place * 2 * PAIRS
        for.plain word, values, values + 2 * PAIRS, 4
            sw $zero, 0(word)
        end
    end
.endmacro

.macro write_labels chunk, first, groups
    .scalar number, note, place
    set number, first
    set note, chunk + CHUNK_NOTES
    set place, 0
    repeat.plain groups, 1
        .for k, 0, GROUP
            .for word, 0, LABEL_WORDS
                vmov [labels + word * CHUNK + k + place], label(number, note, k, word)
            .endfor
        .endfor
        set note, note + GROUP * NOTE_BYTES
        set number, number + GROUP
        set place, place + GROUP
    end
.endmacro

# Shows the set to the first `batches` batches of queries. Each pass asks for a chunk, and works on the one before.
.procedure search(scalar batches, address, total, stride, notes)
    .scalar chunk, first, count
    set chunk, chunks
    set first, 0
    set count, 0
    .for tag, 0, GROUP
        vmov [keys + KEYS + tag], FAR
    .endfor
    do
        following = chunk ^ (chunks ^ (chunks + CHUNK_BYTES))
        asked = first + count
        following_count = min(total - asked, CHUNK)
        rectangle PAIRS, following_count, stride
        dmaload.c address + asked * stride, following
        single_row following_count * (NOTE_BYTES / 2)
        dmaload.c notes + asked * NOTE_BYTES, following + CHUNK_NOTES
        dmawait 2
        if count > 0
            .scalar at
            groups = (count + GROUP - 1) // GROUP
            pad_chunk chunk, count
            write_labels chunk, first, groups
            set at, QUERIES
            repeat batches, 1
                compare_chunk chunk, groups, at
                set at, at + QUERY_WORDS
            end
        end
        set chunk, following
        set first, asked
        set count, following_count
    until count == 0
.endprocedure

.macro squared_distance distance, at, key
    vadd.u.mul acc, [at + key], [at + SPREAD], 65536 / TAGS
    vadd.mcc distance(0), [at + key + 1], [at + SPREAD + 1], 65536 / TAGS
    vmac.h distance(1), v0, 0
.endmacro

# Gives the squared distances of the two nearest, and sets L where the first passes. The test is
# 10000 best < ratio^2 second, and fails if the `total` of the set leaves no second.
.macro test_ratio best, second, at, ratio, total
    .vector margin
    squared_distance best, at, BEST
    squared_distance second, at, SECOND
    weight = -ratio * ratio * (total >= 2)
    vmul.u acc, best(0), 10000
    vmac.u acc, second(0), weight
    vmcc acc, best(1), 10000
    vmac.s margin, second(1), weight
    vcmp margin, 0
.endmacro
