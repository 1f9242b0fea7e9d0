# The plain search, whose time does not depend on the values. Each PE holds a query of each of several batches, and the
# control unit broadcasts the set. One chunk of it is read from data memory while the next arrives.
#
# The set is taken in groups, and only the nearest of each is ranked. That misses the second nearest only if it shares the
# nearest's group, so that one group is looked at again.
#
# `match` and `find` share it. The program that includes this file first defines:
#
#     queries, query_count, query_stride                    words of data memory: an address, a number and bytes
#     descriptors, descriptor_count, descriptor_stride      likewise, for the set
#     ratio                                                 likewise: hundredths
#     notes                                                 likewise: room for NOTE_BYTES a descriptor
#     HEAD_WORDS                                            how many words lie in front of each descriptor
#     LABEL_WORDS                                           by how many words the result names a descriptor
#     CHUNK                                                 how many descriptors it takes at a time
#     chunks                                                data memory for two such, with their notes
#     label_queries(at)                                     procedures that may write OWN at this local address, while
#     label_descriptors(at, first, count)                   the heads are at 0. The second may also raise SPREAD
#     resume_queries(at, first, count, from)                procedures for so many queries, before and after they see
#     put_away(at, first, count, limit)                     the set from `from` to `limit`

.include "queries.s"

GROUP = 4
CHUNK_NOTES = CHUNK * 2 * PAIRS
CHUNK_BYTES = CHUNK_NOTES + CHUNK * NOTE_BYTES

# A key has a tag added: the descriptor's place in the present chunk, from GROUP, or else 0.
KEYS = GROUP + CHUNK
TAG_MASK = (1 << ceil(log2(KEYS))) - 1      # a spread may use the bits between this and TAGS
.assert CHUNK % GROUP == 0, "a chunk must be of whole groups"
.assert KEYS <= TAGS, "a chunk's descriptors must have tags"
.assert CHUNK > 0, "matching needs more data memory"

.region labels, 0                           # of the present chunk, once all queries have arrived: a word of each at a time
.region keys, LABEL_WORDS * CHUNK           # likewise, for one batch and by tag. The group of tag 0 is FAR
QUERIES = max(ARRIVED_END, LABEL_WORDS * CHUNK + 2 * KEYS)
QUERY_WORDS = SKETCH_SPREAD
RESIDENT_BATCHES = (LOCAL_WORDS - QUERIES) // QUERY_WORDS
.assert RESIDENT_BATCHES > 0, "matching needs more local memory"

# Takes in key `k` of a group. The group's lowest is handed on from key to key, and ranked in place of the next first.
.macro rank_step best, second, low, high, k
    .if k > 0
        keep_lower low(k), high(k), low(k - 1), high(k - 1)
    .else
        rank_key best, second, low(GROUP - 1), high(GROUP - 1)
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

.macro write_labels chunk, groups
    .scalar note, place
    set note, chunk + CHUNK_NOTES
    set place, 0
    repeat.plain groups, 1
        .for k, 0, GROUP
            .for word, 0, LABEL_WORDS
                vmov [labels + word * CHUNK + k + place], lhu(note + 2 * (k * NOTE_WORDS + OWN - SPREAD + word))
            .endfor
        .endfor
        set note, note + GROUP * NOTE_BYTES
        set place, place + GROUP
    end
.endmacro

# Shows the set from `from` to `limit` to the first `batches` batches. Each pass asks for a chunk, and works on the one before.
.procedure show_chunks(scalar batches, from, limit)
    .scalar chunk, first, count
    set chunk, chunks
    set first, from
    set count, 0
    .for tag, 0, GROUP
        vmov [keys + KEYS + tag], FAR
    .endfor
    do
        following = chunk ^ (chunks ^ (chunks + CHUNK_BYTES))
        asked = first + count
        following_count = min(limit - asked, CHUNK)
        rectangle PAIRS, following_count, lw(descriptor_stride)
        dmaload.c lw(descriptors) + 2 * HEAD_WORDS + asked * lw(descriptor_stride), following
        single_row following_count * NOTE_WORDS
        dmaload.c lw(notes) + asked * NOTE_BYTES, following + CHUNK_NOTES
        dmawait 2
        if count > 0
            .scalar at
            groups = (count + GROUP - 1) // GROUP
            pad_chunk chunk, count
            write_labels chunk, groups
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

# Shows the set from `from` to `limit`, whose notes are written, to the queries from number `done` on.
.procedure search_plainly(scalar done, from, limit)
    stage matching
    for start, done, lw(query_count), RESIDENT_BATCHES * PES
        .scalar at
        behind = min(lw(query_count), start + RESIDENT_BATCHES * PES)
        call request_batch(lw(queries), lw(query_stride), start, behind)
        set at, QUERIES
        for first, start, behind, PES
            call take_queries(at, first, behind)
            call resume_queries(at, first, min(behind - first, PES), from)
            set at, at + QUERY_WORDS
        end
        call show_chunks((behind - start + PES - 1) // PES, from, limit)
        set at, QUERIES
        for first, start, behind, PES
            call put_away(at, first, min(behind - first, PES), limit)
            set at, at + QUERY_WORDS
        end
    end
.endprocedure
