# Which of a block's descriptors could be in a query's range. The control unit broadcasts the sketches.
# A bound is (the sketches' squared distance - the spread of the query's) / 512, rounded down.

.include "block.inc"

.procedure request_sketches(scalar from)
    single_row SLOT_BYTES / 2
    source = lw(sketches_address) + from * sketch.BYTES
    .for slot, 0, RING_SLOTS
        dmaload.c source + slot * SLOT_BYTES, ring + slot * SLOT_PITCH
    .endfor
.endprocedure

.region bounds, BOUNDS, BLOCK + PACKET
.region lowest, LOWEST, BLOCK / PACKET + PACKET

# Writes the bounds, at 22 cycles each. A bound joins its packet's lowest while the next is made, so the last of a packet
# does in the next pass.
.procedure make_bounds(scalar from, size)
    .region query, QUERY + SKETCH, SKETCH_WORDS
    .vector least, last
    .scalar slot, source, first, packet
    vmov least, NONE
    vmov last, NONE
    set slot, 0
    set source, lw(sketches_address) + from * sketch.BYTES + RING_SLOTS * SLOT_BYTES
    set first, 0
    set packet, 0
    single_row SLOT_BYTES / 2
    dmawait 0
    repeat.plain (size + PACKET - 1) // PACKET, 1
        .vector bound(PACKET - 1)
        dmawait RING_SLOTS - 1
        .for k, 0, PACKET
            .function word_of(word) = lhu(slot + (ring + k * sketch.BYTES + 2 * word))
            vbytes acc, [query], word_of(sketch.waves)
            .for pair, 1, SKETCH_WORDS
                vbytes.mac acc, [query + pair], word_of(sketch.waves + pair)
            .endfor
            vpassb.u.mac.m (k < PACKET - 1 ? bound(k) : last):[bounds + k + first], v0, word_of(sketch.spread), 32 / 2
            .if k == 0
                vmin [LOWEST - 1 + packet], least, last
            .elif k >= 2
                vmin least, k == 2 ? bound(0) : least, bound(k - 1)
            .endif
        .endfor
        dmaload.c source, ring + slot
        set slot, (slot + SLOT_PITCH) % (RING_SLOTS * SLOT_PITCH)
        set source, source + SLOT_BYTES
        set packet, packet + 1
        set first, first + PACKET
    end
    vmin [LOWEST - 1 + packet], least, last
    .for k, 0, PACKET
        vmov [LOWEST + k + packet], NONE
        vmov [bounds + k + first], NONE
    .endfor
.endprocedure

# Takes the seeds out of the bounds. Seed k is the lowest in the packets k, k + SEED_COUNT, and so on.
.procedure choose_seeds(scalar size)
    .vector least(SEED_COUNT), packet(SEED_COUNT), place(SEED_COUNT)
    .for k, 0, SEED_COUNT
        vmov least(k), NONE
        vmov packet(k), 0
    .endfor
    for.plain first, 0, size, SEED_COUNT * PACKET
        .for k, 0, SEED_COUNT
            vmin.set least(k), least(k), [lowest + k + first // PACKET]
            vmov.gt packet(k), first
        .endfor
    end
    .for k, 0, SEED_COUNT
        vadd packet(k), packet(k), k * PACKET
        vmov place(k), 0
    .endfor
    for.plain word, 1, PACKET
        .for k, 0, SEED_COUNT
            vcmp least(k), [bounds + word + packet(k)]
            vmov.eq place(k), word
        .endfor
    end
    .for k, 0, SEED_COUNT
        .vector seed
        vadd seed:[SEEDS + k], packet(k), place(k)
        vmov [bounds + seed], NONE
    .endfor
.endprocedure

# Of all PEs.
.procedure largest(vector value) -> scalar result
    .for doubling, 0, log2(PES)
        distance = 1 << doubling
        from = distance < SIDE ? left : up
        route value
        .for hop, 1, distance < SIDE ? distance : distance / SIDE
            route from
        .endfor
        vmax value, value, from
    .endfor
    vcmp id, 0
    vmov.eq sum, value
    pop result
.endprocedure

# These two append to a list those of PACKET words that are within `limit`, as `first` and their places. All are written,
# but each stays only if the next goes to another place.
.macro mark_within shift, length, words, limit
    vmov shift(0), length
    .for k, 0, PACKET
        vslt.mac shift(k + 1), limit, [words + k], -1
    .endfor
    vmac length, PACKET, 1
.endmacro

.macro append_marked list, shift, first
    .for k, 0, PACKET
        vadd [list + k + shift(k)], first, k
    .endfor
.endmacro

# The first entry of the packet at `place` in the list of them, or else of the one `behind` the block, which has no bounds.
.macro take_packet first, packets, place, behind
    vcmp packets, place
    vsel.gt.mul first, [lowest + place], behind, PACKET
.endmacro

# Lists the entries whose bounds allow a distance within `range`, for the first `count` queries. A last packet is filled up
# with zeros. Most packets have none, so those that do are listed first.
.procedure make_shortlist(scalar size, count, vector range) -> vector length
    .vector limit, packets, base, following, shift(PACKET + 1)
    .scalar most
    vmul acc, range, ceil(65536 * SQUARED_GAIN * RANK_UNIT / 512)
    vmac acc, ceil(SQUARED_SLACK / 2) + 1, 256
    vsub.u.mac.h.s limit, v0, [QUERY + SKETCH_SPREAD], 65536 * 32 / 512
    vcmp id, count
    vmov.ge limit, -32768
    vmov packets, 0
    vmov base, 0
    behind = (size + PACKET - 1) // PACKET
    for.plain first, 0, behind, PACKET
        mark_within shift, packets, [lowest + first], limit
        append_marked [lowest], shift, base
        vadd base, base, PACKET
    end
    vmov length, 0
    call most, largest(packets)
    take_packet following, packets, 0, behind
    for.plain place, 0, most
        .vector first
        vmov first, following
        mark_within shift, length, [bounds + following], limit
        take_packet following, packets, place + 1, behind
        append_marked [bounds], shift, first
    end
    for.plain word, 0, PACKET
        vmov [bounds + word + length], 0
    end
.endprocedure
