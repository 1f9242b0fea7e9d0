# Exact distances from each PE's query to the descriptors on its list. The lists differ, so the array takes one pair at
# a time: PE i has word i, its slice, of every query and of every descriptor of the block, and the adder tree sums.

.include "block.inc"

# What is measured for a packet: the sum of the products, in its low bits and roughly, / 256; and the spread.
.region low_bits, MEASURED, PACKET
.region rough, MEASURED + PACKET, PACKET
.region its_spread, MEASURED + 2 * PACKET, 2 * PACKET

.procedure request_slices(scalar at, records, first, count)
    rectangle PAIRS, count, sift.feature.BYTES
    deal 1, 1, 0
    dmaload records + first * sift.feature.BYTES + 2 * HEAD_WORDS, at
.endprocedure

.procedure request_block(scalar from, size)
    call request_slices(BLOCK_SLICES, lw(descriptors), from, size)
    call request_spreads(spreads, from, size)
.endprocedure

# Queues the first `count` of a PE's entries.
.macro ask_for_entries query, pe, entries, count
    vmul.u.m query, [QUERY_SLICES + pe], 0x10001
    vcmp id, pe
    .for k, 0, count
        vmov.eq sum, [entries + k]
    .endfor
.endmacro

# Takes the entries that were asked for, and queues their sums. The tree takes only 16 bits from each PE, hence two each.
.macro ask_for_sums query, offset, first, count
    .for k, first, first + count
        .scalar entry
        pop entry
        set offset(k), 4 * entry
        vbytes sum, [BLOCK_SLICES + entry], query
        vmac.m sum, v0, 0
    .endfor
.endmacro

.macro give_spreads pe, offset, first, count
    vcmp id, pe
    .for k, 0, count
        vmov.eq [its_spread + k], lhu(offset(first + k) + spreads)
        vmov.eq [its_spread + PACKET + k], lhu(offset(first + k) + (spreads + 2))
    .endfor
.endmacro

# To the PE that the flags pick.
.macro give_sums count
    .for k, 0, 2 * count
        .scalar total
        pop total
        vmov.eq k % 2 == 0 ? [low_bits + k // 2] : [rough + k // 2], total
    .endfor
.endmacro

.macro drop_results count
    .for k, 0, count
        .scalar unused
        pop unused
    .endfor
.endmacro

# Takes the first `count` that were measured into the two lowest keys, or in each PE at most `rest`. Entries beyond the block
# do not count.
.procedure rank_measured(scalar at, count, size, vector rest)
    .region entries, [at]
    .vector best(2), second(2), nearest, beyond
    .for half, 0, 2
        vmov best(half), [QUERY + BEST + half]
        vmov second(half), [QUERY + SECOND + half]
    .endfor
    vmov nearest, [NEAREST_ENTRY]
    vmul beyond, rest, -1
    for k, 0, count
        .vector entry, low_part, low, high
        vmul acc, [rough + k], -256
        vmac low_part, [low_bits + k], 1
        vmul.u acc, [its_spread + k], 1
        vmac low, low_part, 256
        vadd.mcc high, [rough + k], [its_spread + PACKET + k], 1
        vmov entry, [entries + k]
        vcmp entry, size
        ands beyond, -k
        vmov.ge high, NONE
        rank_key best, second, low, high
        vcmp best(1), high
        ors best(0), low
        vmov.eq nearest, entry
    end
    .for half, 0, 2
        vmov [QUERY + BEST + half], best(half)
        vmov [QUERY + SECOND + half], second(half)
    .endfor
    vmov [NEAREST_ENTRY], nearest
.endprocedure

# Of the first `count` queries. Two queries' seeds make a packet, which takes as long as the tree does.
.procedure measure_seeds(scalar count, size)
    .vector query(2), rest
    .scalar pe
    vcmp id, count
    .for k, 0, SEED_COUNT
        vmov.ge [SEEDS + k], 0
    .endfor
    set pe, 0
    .for turn, 0, 2
        ask_for_entries query(turn), turn, [SEEDS], SEED_COUNT
    .endfor
    repeat.plain (count + 1) // 2, 1
        .scalar offset(PACKET)
        .for turn, 0, 2
            ask_for_sums query(turn), offset, turn * SEED_COUNT, SEED_COUNT
        .endfor
        .for turn, 0, 2
            ask_for_entries query(turn), pe + 2 + turn, [SEEDS], SEED_COUNT
        .endfor
        give_spreads pe + 1, offset, SEED_COUNT, SEED_COUNT
        give_spreads pe, offset, 0, SEED_COUNT
        give_sums SEED_COUNT
        vcmp id, pe + 1
        give_sums SEED_COUNT
        set pe, pe + 2
    end
    drop_results PACKET                     # asked of no PE
    vmov [NEAREST_ENTRY], NONE
    vslt.mul rest, id, count, SEED_COUNT
    call rank_measured(SEEDS, SEED_COUNT, size, rest)
.endprocedure

# Queues a packet of PE `pe`'s list, and the next PE whose list is as long.
.macro ask_for_packet query, pe, packet, rest
    ask_for_entries query, pe, packet, PACKET
    ands rest, 0
    vfirst.gt
.endmacro

# A round takes a packet from each list that has one left.
.procedure measure_shortlist(vector rest, scalar size)
    for at, BOUNDS, NONE, PACKET
        .scalar lists, pe
        .vector query
        .region packet, [at]
        vcmp rest, 0
        vmov.gt sum, 1
        vfirst.gt
        pop lists
        pop pe
        if lists == 0
            return
        end
        ask_for_packet query, pe, packet, rest
        repeat.plain lists, 1
            .scalar offset(PACKET), following
            ask_for_sums query, offset, 0, PACKET
            pop following
            ask_for_packet query, following, packet, rest
            give_spreads pe, offset, 0, PACKET
            give_sums PACKET
            set pe, following
        end
        drop_results PACKET + 1             # asked of no PE
        call rank_measured(at, PACKET, size, rest)
        vsub rest, rest, PACKET
    end
.endprocedure

# Gives each query the label of its nearest, if that is in the block that starts at `from`.
.procedure label_nearest(scalar from)
    ROWS_AT_ONCE = 4                        # fill the queue of results
    .vector offset, row
    .scalar target, step
    vcmp [NEAREST_ENTRY], NONE
    vsel.lt.mul offset, [NEAREST_ENTRY], 0, probe.BYTES
    vsrl row, id, log2(SIDE)
    first_label = lw(notes) + from * probe.BYTES + 2 * probe.x
    set target, MEASURED
    single_row LABEL_WORDS
    set step, in_pe(1, 0)
    for first_row, 0, SIDE, ROWS_AT_ONCE
        for.plain line, first_row, first_row + ROWS_AT_ONCE
            vcmp row, line
            vmov.eq columns, offset
        end
        repeat ROWS_AT_ONCE * SIDE
            .scalar its_offset
            pop its_offset
            dmaload first_label + its_offset, target
            set target, target + step
        end
    end
    dmawait 0
    vcmp [NEAREST_ENTRY], NONE
    .for word, 0, LABEL_WORDS
        vmov.lt [QUERY + NEAREST + word], [MEASURED + word]
    .endfor
.endprocedure
