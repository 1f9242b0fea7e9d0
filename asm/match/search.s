# For each query, exactly the two nearest of a set of descriptors, and Lowe's ratio test. `match` and `find` share it.
#
# Each PE holds a query of each of several batches, and the control unit broadcasts the set. With the sums taken over a
# descriptor's pairs of bytes,
#
#     |q - d|^2 = sum (q0 - q1)^2 + sum (d0 - d1)^2 + 2 sum (q1 - d0) (q0 - d1).
#
# The first two sums are the `spread` of q and of d, and are computed once. The third takes a `vbytes` for each pair.
#
# A descriptor of the set has a note in external memory, which opens with its spread. The program that includes this
# file first defines:
#
#     NOTE_BYTES                  the size of a note
#     CHUNK                       how many descriptors a transfer brings into data memory
#     LABEL_WORDS                 by how many words the result names a descriptor
#     label(number, note, word)   those, for the one whose note is at `note`
#
# It also gives `chunks` twice CHUNK_BYTES of data memory: one chunk is read while the other arrives.

.include "lib/transfers.inc"

PAIRS = 64
CHUNK_NOTES = CHUNK * 2 * PAIRS
CHUNK_BYTES = CHUNK_NOTES + CHUNK * NOTE_BYTES

# A key orders the set for one query. It is TAGS (|q - d|^2 - the spread of q) plus a tag, in two words. The tag is the
# descriptor's place in the present chunk, from 1, or else 0. Spreads are held times TAGS too.
TAGS = 128
FAR = 0x4000                                # in a key's upper word: beyond any descriptor
TAG_MASK = (1 << ceil(log2(CHUNK + 1))) - 1  # a spread may use the bits between this and TAGS
.assert CHUNK < TAGS, "a chunk's descriptors must have tags"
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
QUERIES = max(HEAD_WORDS + PAIRS, LABEL_WORDS * CHUNK)
RESIDENT_BATCHES = (LOCAL_WORDS - QUERIES) // QUERY_WORDS
.assert RESIDENT_BATCHES > 0, "matching needs more local memory"

# Makes the descriptors in `arrived` the queries at local address `at`.
.procedure prepare_queries(scalar at)
    .region query, [at]
    .vector low, high
    for.plain pair, 0, PAIRS
        vmul.u.m [query + SWAPPED + pair], [arrived + pair], 0x10001
    end
    vmov acc, 0
    for.plain pair, 0, PAIRS
        vbytes.mac low, [arrived + pair], [query + SWAPPED + pair]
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

# Ends the ranking of a key. The upper words of `best` and `loser` are done, and the flags say how best's compared with
# the key's.
.macro rank_lower_word best, second, loser, lower
    vsel.gt loser(0), best(0), lower
    vmax.u.eq loser(0), best(0), lower
    vmin.u.eq best(0), best(0), lower
    vmov.gt best(0), lower
    vmin.set second(1), second(1), loser(1)
    vmin.u.eq second(0), second(0), loser(0)
    vmov.gt second(0), loser(0)
.endmacro

# Shows the `count` descriptors of a chunk to the queries at `at`, in 77 cycles each. The passes are overlapped here,
# since the compiler would need a second copy of the body: each ends the ranking of the key before, and loads the first
# words of the next descriptor.
.macro compare_chunk chunk, count, at
    AHEAD = 3
    .region query, [at]
    .vector best(2), second(2), loser(2), lower, tag
    .scalar values, note, place, ahead(AHEAD)
    .for half, 0, 2
        vmov best(half), [query + BEST + half]
        vmov second(half), [query + SECOND + half]
    .endfor
    vmov lower, 0                           # before the first comes a key that loses
    vmax.set loser(1), v0, FAR
    set values, chunk
    set note, chunk + CHUNK_NOTES
    set place, 0
    .for k, 0, AHEAD
        set ahead(k), lhu(values + 2 * k)
    .endfor
    repeat.plain count, 1
        .vector products, upper
        vbytes acc, [query + SWAPPED], ahead(0)
        .for k, 1, PAIRS
            word = k < AHEAD ? ahead(k) : lhu(values + 2 * k)
            vbytes.mac k == PAIRS - 1 ? products : acc, [query + SWAPPED + k], word
        .endfor
        # The key is 256 times the products, plus the spread and the tag.
        vmac acc, lbu(note + 1), 1
        vmac.m upper, lhu(note + 2), 256
        rank_lower_word best, second, loser, lower
        set place, place + 1
        vmov acc, lhu(note) + place
        vmac lower, products, 256
        vmax.set loser(1), best(1), upper
        vmin best(1), best(1), upper

        set values, values + 2 * PAIRS
        set note, note + NOTE_BYTES
        .for k, 0, AHEAD
            set ahead(k), lhu(values + 2 * k)
        .endfor
    end
    rank_lower_word best, second, loser, lower
    vand tag, best(0), TAG_MASK
    vsub [query + BEST], best(0), tag
    vmov [query + BEST + 1], best(1)
    vcmp tag, 0
    .for half, 0, 2
        vmov [query + SECOND + half], second(half)
    .endfor
    .for word, 0, LABEL_WORDS
        vmov.gt [query + NEAREST + word], [labels + word * CHUNK - 1 + tag]
    .endfor
.endmacro

# Shows the set to the first `batches` batches of queries. Each pass asks for a chunk, and works on the one before.
.procedure search(scalar batches, address, total, stride, notes)
    .scalar chunk, first, count
    set chunk, chunks
    set first, 0
    set count, 0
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
            .scalar note, at
            set note, chunk + CHUNK_NOTES
            for.plain place, 0, count
                .for word, 0, LABEL_WORDS
                    vmov [labels + word * CHUNK + place], label(first + place, note, word)
                .endfor
                set note, note + NOTE_BYTES
            end
            set at, QUERIES
            repeat batches, 1
                compare_chunk chunk, count, at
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
