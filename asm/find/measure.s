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
    rectangle 2, size, probe.BYTES
    dmaload.c lw(notes) + from * probe.BYTES, spreads
.endprocedure

# Queues a packet of PE `pe`'s list, and the next PE whose list is as long.
.macro ask_for_packet query, pe, packet, length, place
    vmul.u.m query, [QUERY_SLICES + pe], 0x10001
    vcmp id, pe
    .for k, 0, PACKET
        vmov.eq sum, [packet + k]
    .endfor
    ands length, place
    vfirst.gt
.endmacro

# Takes the packet that was asked for, measures it for PE `pe`, and goes on to the next PE.
# The tree takes only 16 bits from each, hence the two sums.
.macro measure_packet query, pe, packet, length, place
    .scalar offset(PACKET), following
    .for k, 0, PACKET
        .scalar entry
        pop entry
        set offset(k), 4 * entry
        vbytes sum, [BLOCK_SLICES + entry], query
        vmac.m sum, v0, 0
    .endfor
    pop following
    ask_for_packet query, following, packet, length, place
    vcmp id, pe
    .for k, 0, 2 * PACKET
        vmov.eq [its_spread + k % 2 * PACKET + k // 2], lhu(offset(k // 2) + (spreads + k % 2 * 2))
    .endfor
    .for k, 0, 2 * PACKET
        .scalar total
        pop total
        vmov.eq k % 2 == 0 ? [low_bits + k // 2] : [rough + k // 2], total
    .endfor
    set pe, following
.endmacro

# Takes the measured packets into the two lowest keys. Entries beyond the list or the block do not count.
.macro rank_packets best, second, nearest, packet, length, place, size
    .vector beyond
    vsub.mul beyond, length, place, -1
    for k, 0, PACKET
        .vector entry, rest, low, high
        vmul acc, [rough + k], -256
        vmac rest, [low_bits + k], 1
        vmul.u acc, [its_spread + k], 1
        vmac low, rest, 256
        vadd.mcc high, [rough + k], [its_spread + PACKET + k], 1
        vmov entry, [packet + k]
        vcmp entry, size
        ands beyond, -k
        vmov.ge high, NONE
        rank_key best, second, low, high
        vcmp best(1), high
        ors best(0), low
        vmov.eq nearest, entry
    end
.endmacro

# Measures the lists at local address `list`. A round takes a packet from each that has one left.
.procedure measure(scalar list, vector length, scalar size)
    .vector best(2), second(2), nearest
    .for half, 0, 2
        vmov best(half), [QUERY + BEST + half]
        vmov second(half), [QUERY + SECOND + half]
    .endfor
    vmov nearest, [NEAREST_ENTRY]
    for place, 0, NONE, PACKET
        .scalar lists, pe, unused
        at = list + place
        .region packet, [at]
        vcmp length, place
        vmov.gt sum, 1
        vfirst.gt
        pop lists
        pop pe
        if lists == 0
            exit
        end
        .vector query
        ask_for_packet query, pe, packet, length, place
        repeat.plain lists, 1
            measure_packet query, pe, packet, length, place
        end
        rank_packets best, second, nearest, packet, length, place, size
        .for k, 0, PACKET + 1               # asked of no PE
            pop unused
        .endfor
    end
    .for half, 0, 2
        vmov [QUERY + BEST + half], best(half)
        vmov [QUERY + SECOND + half], second(half)
    .endfor
    vmov [NEAREST_ENTRY], nearest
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
