# Pairs the object's features, the queries, with their two nearest in the frame. Steep views need these even where the
# ratio test fails, so the pruning of `match` will not do. Here each PE holds a query, and for a block of the frame:
#
#     1. The sketches give each descriptor a bound, which its distance cannot be below.
#     2. A few of the lowest bounds are the seeds. Their distances are measured.
#     3. The shortlist has all others whose bounds are below the second nearest so far. Theirs are measured too.
#
# What is left out cannot be one of the two nearest, so the outcome is that of the plain search. That one takes over
# once pruning has cost more than it has saved.

.include "pairs.s"
.include "shortlist.s"
.include "measure.s"

FEW = 6 * PES                               # descriptors, on which a batch saves nothing
CAN_PRUNE = PES == PAIRS and BLOCK > FEW    # other arrays would gain little or nothing

# About how many cycles a batch saves or costs. They only decide when to give up.
SAVED_CYCLES = 38                           # for each descriptor
BATCH_CYCLES = 1200
PACKET_CYCLES = 65
ROUND_CYCLES = 260
FIRST_CREDIT = 5000                         # for a bad start

# Pruning starts if it can pay for the frame's sketches, and if a failure, which wastes about as much as a batch of the
# plain search takes, would be a small share of the frame's time.
PAYING_PAIRS = 10 * PES                     # batches of the objects, times the frame's features beyond FEW
PIXELS_A_FEATURE = 40                       # SIFT takes as long for these as a batch takes for a feature
LEAST_BATCHES = 9                           # the frame's time
ENOUGH_BATCHES = 16
.procedure start_credit
    batches = min(lw(all_features) // PES, ENOUGH_BATCHES)
    pixels = lw(sift.image_width) * lw(sift.image_height) << 2 * lw(sift.doubling)
    sw -1, credit
    if batches * (lw(features) - FEW) > PAYING_PAIRS
        if batches + pixels // (PIXELS_A_FEATURE * lw(features)) >= LEAST_BATCHES
            sw FIRST_CREDIT, credit
        end
    end
.endprocedure

# Of measuring the seeds, and shortlists of these lengths.
.procedure cost_of(vector length) -> scalar cycles
    .vector packets, rounds
    vadd.mul.h packets, length, 2 * PACKET - 1, 65536 / PACKET
    vmov rounds, packets
    repeat.plain SIDE - 1
        .for turn, 0, 2
            route rounds
            vmax rounds, rounds, turn == 0 ? left : up
        .endfor
    end
    vmul acc, rounds, ROUND_CYCLES // PES
    vmac sum, packets, PACKET_CYCLES
    pop cycles
.endprocedure

# Shows the frame's features from `from` to `limit` to the queries, while the credit lasts. Gives how many are done.
.procedure search_pruned(scalar from, limit) -> scalar done
    size = limit - from
    call request_batch(lw(queries), sift.feature.BYTES, 0, lw(query_count))
    call request_sketches(from)
    set done, 0
    do
        .vector length
        .scalar cost
        count = min(lw(query_count) - done, PES)
        dmawait 0
        call prepare_batch(QUERY)
        call label_queries(QUERY)
        call resume_queries(QUERY, done, count, from)
        call request_slices(QUERY_SLICES, lw(queries), done, count)
        if done == 0
            call request_block(from, size)
        end
        call make_sketch(QUERY, 1)
        call make_bounds(from, size)
        call request_batch(lw(queries), sift.feature.BYTES, done + PES, lw(query_count))
        call request_sketches(from)
        vslt.mul length, id, count, PACKET
        vmov [NEAREST_ENTRY], NONE
        call measure(SEEDS, length, size)
        call length, make_shortlist(size)
        vcmp id, count
        vmov.ge length, 0
        call cost, cost_of(length)
        sw min(lw(credit) + SAVED_CYCLES * size - BATCH_CYCLES - cost, 1 << 30), credit
        if lw(credit) < 0
            exit
        end
        call measure(BOUNDS, length, size)
        call label_nearest(from)
        call put_away(QUERY, done, count, limit)
        set done, done + count
    until done == lw(query_count)
    dmawait 0
.endprocedure

.procedure match_object
    .scalar from
    stage matching
    set from, 0
    do
        .scalar done, limit
        set done, 0
        set limit, lw(features)
        if CAN_PRUNE and lw(credit) >= 0 and lw(query_count) > PES and limit - from > FEW
            set limit, min(limit, from + BLOCK)
            call done, search_pruned(from, limit)
        end
        if done < lw(query_count)
            call search_plainly(done, from, limit)
            dmawait 0
        end
        set from, limit
    until from == lw(features)
.endprocedure
