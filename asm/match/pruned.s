# The pruned search. A block of the set is dealt out to the PEs in rows, and the control unit broadcasts the queries,
# 16 at a time. The distance between two sketches gives a bound, which the true distance cannot be below. In a round,
# each PE measures the one of its descriptors that has the lowest bound left for the query. Rounds go on while any bound
# is in the query's range.

SKETCH_WORDS = 16
.include "range.s"
.include "sketch.s"

RECORD_BYTES = 2 * (SKETCH + SKETCH_WORDS - SPREAD)  # in external memory, a query has its words from SPREAD on

PARTY = 16                                  # queries. No array has fewer PEs
NONE = 32767                                # as a bound, or in a key's upper word

# A bound is (the sketches' squared distance - the spread of the query's) / 32, at most. Its lowest bits are its row.
ROW_TAGS = 16

# Local memory. PE i has query i at HOME. The rest has a word for each query, in every PE.
HOME = 0
COPY = max(SKETCH, ARRIVED_END)
.region copy, COPY, PAIRS                   # of the query that is being measured
.region lowest, COPY + PAIRS, PARTY         # of its bounds
MEASURED = COPY + PAIRS + PARTY
.region measured, MEASURED, (2 + LABEL_WORDS) * PARTY  # what the last round has measured: the key's words, then the label's
BOUNDS = MEASURED + (2 + LABEL_WORDS) * PARTY
.region bounds, BOUNDS, ROW_TAGS * PARTY    # a word for each row: NONE once it has been measured
ROWS_AT = max(BOUNDS + ROW_TAGS * PARTY, SKETCHING_END)
ROW_WORDS = SKETCH + SKETCH_WORDS
MOST_ROWS = min((LOCAL_WORDS - ROWS_AT) // ROW_WORDS, ROW_TAGS)

# Data memory
party_descriptors = chunks
party_sketches = party_descriptors + PARTY * 2 * PAIRS
ranges = party_sketches + PARTY * 2 * SKETCH_WORDS  # the highest bound in range, of each query; then the lowest key that is no news
open_queries = ranges + PARTY * 4           # a byte for each that needs another round
PARTY_END = open_queries + PARTY

# About how many cycles these take. They only decide when to give up.
PLAIN_ROW_CYCLES = 72
BOUND_ROW_CYCLES = SKETCH_WORDS + 3
QUERY_CYCLES = 40
ROUND_CYCLES = 175
MERGE_CYCLES = 1000

.procedure sketch_queries
    stage prepare
    call request_batch(lw(queries), lw(query_stride), 0, lw(query_count))
    for first, 0, lw(query_count), PES
        call take_queries(ROWS_AT, first, lw(query_count))
        call make_sketch(ROWS_AT, 1)
        dmastore shape_records(first, min(lw(query_count) - first, PES), ROW_WORDS), ROWS_AT + SPREAD
    end
.endprocedure

# A row's SKETCH_SPREAD gets its tag. PEs beyond the set get a sketch whose bounds are all NONE.
.procedure load_rows(scalar from, limit)
    stage prepare
    .scalar at
    call request_batch(lw(descriptors), lw(descriptor_stride), from, limit)
    set at, ROWS_AT
    for first, from, limit, PES
        .vector spread
        dmawait 0
        call take_descriptors(at, first, limit)
        call make_sketch(at, 0)
        vand spread, [at + SKETCH_SPREAD], -ROW_TAGS
        vor [at + SKETCH_SPREAD], spread, (first - from) // PES
        set at, at + ROW_WORDS
    end
    set at, at - ROW_WORDS
    vcmp id, (limit - 1) % PES
    vmov.gt [at + SKETCH_SPREAD], 0xffff
    for.plain word, at, at + SKETCH_WORDS
        vmov.gt [word + SKETCH], 0
    end
    dmawait 0
    fill MEASURED, ROWS_AT - MEASURED, NONE
.endprocedure

.procedure make_bounds(scalar rows)
    .scalar at
    .region row, [at]
    .vector least(PARTY)
    .for query, 0, PARTY
        vmov least(query), NONE
    .endfor
    set at, ROWS_AT
    for.plain number, 0, rows
        .for query, 0, PARTY
            .vector products, bound
            sketch = party_sketches + query * 2 * SKETCH_WORDS
            vbytes acc, [row + SKETCH], lhu(sketch)
            .for pair, 1, SKETCH_WORDS
                vbytes.mac.m pair == SKETCH_WORDS - 1 ? products : acc, [row + SKETCH + pair], lhu(sketch + 2 * pair)
            .endfor
            vmul.u acc, [row + SKETCH_SPREAD], 1
            vmac.s bound:[bounds + ROW_TAGS * query + number], products, 2 * 256 / 32
            vmin least(query), least(query), bound
        .endfor
        set at, at + ROW_WORDS
    end
    .for query, 0, PARTY
        vmov [lowest + query], least(query)
    .endfor
.endprocedure

# A round for each of the first `count` open queries. An indexed operand and a broadcast one need the same port, hence
# the copy.
.procedure measure(scalar count)
    .region rows, ROWS_AT
    IN_REGISTERS = 8                        # the copy's last words, while its stores land
    for.plain entry, 0, count
        .vector tag, row, last(IN_REGISTERS), products(2), note(2 + LABEL_WORDS), least(ROW_TAGS)
        .function word_of(pair) = pair < PAIRS - IN_REGISTERS ? [copy + pair] : last(pair - PAIRS + IN_REGISTERS)
        query = lbu(entry + open_queries)
        its_bounds = [bounds + query * ROW_TAGS]
        descriptor = query * (2 * PAIRS)
        vcmp [lowest + query], NONE
        vand tag, [lowest + query], ROW_TAGS - 1
        vand.mul row, [lowest + query], ROW_TAGS - 1, ROW_WORDS
        vmov [its_bounds + tag], NONE
        .for pair, 0, PAIRS
            vmov word_of(pair), lhu(descriptor + (party_descriptors + 2 * pair))
        .endfor
        vbytes acc, [copy], [rows + SWAPPED + row]
        .for pair, 1, PAIRS
            vbytes.mac pair == PAIRS - 1 ? products(0) : acc, word_of(pair), [rows + SWAPPED + pair + row]
        .endfor
        vmac.h products(1), v0, 0
        .for word, 0, 2 + LABEL_WORDS
            vmov note(word), [rows + SPREAD + word + row]
        .endfor
        .for k, 0, ROW_TAGS - 1             # a tournament, whose first half is the first heat
            .if k < ROW_TAGS / 2
                vmin least(k), [its_bounds + 2 * k], [its_bounds + 2 * k + 1]
            .else
                vmin least(k), least(2 * k - ROW_TAGS), least(2 * k - ROW_TAGS + 1)
            .endif
        .endfor
        vmul.u acc, products(0), 2 * TAGS
        vmac.u.lt [measured + query], note(0), 1
        vmcc acc, products(1), 2 * TAGS
        vmac.lt [measured + PARTY + query], note(1), 1
        .for word, 2, 2 + LABEL_WORDS
            vmov.lt [measured + word * PARTY + query], note(word)
        .endfor
        vmov [lowest + query], least(ROW_TAGS - 2)
    end
.endprocedure

# Orders the key `own` and the `best` of the PE to the left: the lower becomes `best`, and the other `loser`.
.macro meet_best best, loser, own
    route best(1)
    vmax loser(1), own(1), left
    vmin.set best(1), own(1), left
    route best(0)
    vsel.gt loser(0), own(0), left
    vmax.u.eq loser(0), own(0), left
    vsel.lt best(0), own(0), left
    vmin.u.eq best(0), own(0), left
.endmacro

# Each PE gets the value of the one that is `distance` PEs before it, in whole rows of the array.
.macro fetch_from target, value, distance
    route value
    .for step, 1, distance / SIDE
        route up
    .endfor
    vmov target, up
.endmacro

# Ranks what all PEs have found, into HOME. The queries' two lowest keys go 16 steps to the right, and each PE on the
# way adds its own. The array then has a ranking of each query for every 16 PEs, and merges those.
.procedure merge_measured
    .vector best(2), second(2), label(LABEL_WORDS), query
    vcmp id, PARTY
    .for half, 0, 2
        vmov best(half), [HOME + BEST + half]
        vmov second(half), [HOME + SECOND + half]
    .endfor
    vmov.ge best(1), NONE
    vmov.ge second(1), NONE
    .for word, 0, LABEL_WORDS
        vmov label(word), [HOME + NEAREST + word]
    .endfor
    for.compact step, 1, PARTY + 1
        .vector behind, own(2), loser(2)
        vsub behind, id, step
        vand query, behind, PARTY - 1
        .for half, 0, 2
            vmov own(half), [measured + half * PARTY + query]
        .endfor
        meet_best best, loser, own
        route second(1)
        vmin.set second(1), loser(1), left
        route second(0)
        vsel.lt second(0), loser(0), left
        vmin.u.eq second(0), loser(0), left
        vcmp best(1), own(1)
        ors best(0), own(0)
        .for word, 0, LABEL_WORDS
            route label(word)
            vmov label(word), left
            vmov.eq label(word), [measured + (2 + word) * PARTY + query]
        .endfor
    end
    .for doubling, 0, round(log2(PES / PARTY))
        .vector other(2), other_second(2)
        distance = PARTY << doubling
        .for half, 0, 2
            fetch_from other(half), best(half), distance
            fetch_from other_second(half), second(half), distance
        .endfor
        keep_lower second(0), second(1), other_second(0), other_second(1)
        rank_key best, second, other(0), other(1)
        vcmp best(1), other(1)
        ors best(0), other(0)
        .for word, 0, LABEL_WORDS
            .vector other_label
            fetch_from other_label, label(word), distance
            vmov.eq label(word), other_label
        .endfor
    .endfor
    .for half, 0, 2
        vmov [HOME + BEST + half], best(half)
        vmov [HOME + SECOND + half], second(half)
    .endfor
    .for word, 0, LABEL_WORDS
        vmov [HOME + NEAREST + word], label(word)
    .endfor
    .for each, 0, PARTY
        vmov [measured + PARTY + each], NONE
    .endfor
.endprocedure

# Writes the `ranges`, with `reach` in units of 32. Gives 1 if 16 bits do not suffice for one of the first `count` queries.
.procedure set_ranges(scalar count, reach) -> scalar is_hopeless
    .vector sought, heeded, bound, key, rest, row
    vsub.mul rest, id, count, -1
    find_range sought, heeded, HOME, 32, reach
    vcmp.u [HOME + SKETCH_SPREAD], 32000    # a bound could be below -32768
    ors heeded, 32766
    ands rest, 0
    ors.all.gt

    vmul acc, sought, ceil(65536 * SQUARED_GAIN)
    vmac acc, ceil(SQUARED_SLACK / 32) + 1, 65536
    vsub.u.mac.h.s bound, v0, [HOME + SKETCH_SPREAD], 65536
    vor bound, bound, ROW_TAGS - 1
    vadd.mul acc, heeded, 65536 / (32 * TAGS), 32 * TAGS
    vsub.u.mac acc, v0, [HOME + SPREAD], 1
    vsub.mcc key, v0, [HOME + SPREAD + 1], 1

    vsrl row, id, log2(SIDE)
    pop is_hopeless
    .for line, 0, 2 * PARTY / SIDE
        vcmp row, line % (PARTY / SIDE)
        vmov.eq columns, line < PARTY / SIDE ? bound : key
    .endfor
    .for k, 0, 2 * PARTY
        .scalar value
        pop value
        sh value, ranges + 2 * k
    .endfor
.endprocedure

.macro open_all
    .for four, 0, PARTY / 4
        sw 0x03020100 + 0x04040404 * four, open_queries + 4 * four
    .endfor
.endmacro

# Keeps those of the `count` open queries that have a bound in range. `news` counts the keys that have been measured since
# the last merge and could change an outcome, now or later: those up to `best`, or for a match up to `best` / r.
.procedure keep_open(scalar count) -> scalar kept, news
    .scalar entry
    set entry, open_queries
    vmov acc, 0
    repeat.compact count, 1
        query = lbu(entry)
        range = query + query
        vcmp [lowest + query], lh(range + ranges)
        ors.all.le
        vslt.mac acc, [measured + PARTY + query], lh(range + (ranges + 2 * PARTY)), 1
        set entry, entry + 1
    end
    vmac sum, v0, 0
    set kept, 0
    for.plain place, 0, count
        .scalar is_open
        pop is_open
        sb lbu(place + open_queries), open_queries(kept)
        set kept, kept + is_open
    end
    pop news
.endprocedure

.procedure request_sketches(scalar first)
    rectangle SKETCH_WORDS, max(min(lw(query_count) - first, PARTY), 0), RECORD_BYTES
    dmaload.c lw(records) + first * RECORD_BYTES + 2 * (SKETCH - SPREAD), party_sketches
.endprocedure

# Shows the set from `from` to `limit` to the queries, for as long as that has cost less than a plain search would
# have. Gives the number of queries that are done.
.procedure search_pruned(scalar from, limit) -> scalar done
    .scalar credit
    call load_rows(from, limit)
    stage matching
    rows = (limit - from + PES - 1) // PES
    saving = rows * (PLAIN_ROW_CYCLES - BOUND_ROW_CYCLES) - QUERY_CYCLES
    reach = -(limit < lw(descriptor_count)) & NONE
    prepare_ranges
    set credit, saving * (lw(query_count) >> 6)  # for a bad start
    call request_sketches(0)
    dmawait 0
    set done, 0
    do
        .scalar open, news
        count = min(lw(query_count) - done, PARTY)
        rectangle PAIRS, count, lw(query_stride)
        dmaload.c lw(queries) + 2 * HEAD_WORDS + done * lw(query_stride), party_descriptors
        call make_bounds(rows)
        dmawait 0
        dmaload shape_records(done, count, SKETCH), HOME + SPREAD
        call request_sketches(done + PARTY)
        open_all
        call measure(count)
        dmawait 0
        set credit, min(credit + PARTY * saving - count * ROUND_CYCLES, 1 << 30)
        set news, 1
        do
            if news
                call merge_measured
                if set_ranges(count, reach)
                    return
                end
                open_all
                set open, count
                set credit, credit - MERGE_CYCLES
            else
                set credit, credit - (open + 1) * ROUND_CYCLES
                if credit < 0
                    return
                end
                call measure(open)
            end
            call open, news, keep_open(open)
        until open + news == 0
        call put_away(HOME, done, count, limit)
        set done, done + count
    until done == lw(query_count)
.endprocedure
