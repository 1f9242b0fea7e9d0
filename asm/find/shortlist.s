# Which of a block's descriptors could be among a query's two nearest. The control unit broadcasts the sketches.
# A bound is (the sketches' squared distance - the spread of the query's) / 512, rounded down.

.include "block.inc"

# Fills the ring but for its last slot.
.procedure request_sketches(scalar from)
    single_row (RING_SLOTS - 1) * SLOT_BYTES / 2
    dmaload.c lw(sketches_address) + from * sketch.BYTES, ring
.endprocedure

.macro keep_least least, where, bound, first
    .for k, 0, PACKET
        vmin.set least(k), least(k), bound(k)
        vmov.gt where(k), first
    .endfor
.endmacro

# Writes the bounds, at 35 cycles each, and takes the seeds out of them: the lowest of each place in a packet. Each pass
# first looks at the bounds of the one before, which gives the control unit time for its transfers.
.procedure make_bounds(scalar from, size)
    .region query, QUERY + SKETCH, SKETCH_WORDS
    .region bounds, BOUNDS
    .vector bound(PACKET), least(PACKET), where(PACKET)
    .scalar slot(RING_SLOTS), source, first
    .for k, 0, PACKET
        vmov bound(k), NONE
        vmov least(k), NONE
        vmov where(k), 0
    .endfor
    .for k, 0, RING_SLOTS
        set slot(k), ring + (k + RING_SLOTS - 1) % RING_SLOTS * SLOT_BYTES
    .endfor
    set source, lw(sketches_address) + from * sketch.BYTES + (RING_SLOTS - 1) * SLOT_BYTES
    set first, -PACKET
    single_row SLOT_BYTES / 2
    dmawait 0
    repeat.plain (size + PACKET - 1) // PACKET, 1
        .scalar used
        keep_least least, where, bound, first
        set first, first + PACKET
        set used, slot(0)
        dmaload.c source, used
        set source, source + SLOT_BYTES
        .for k, 0, RING_SLOTS
            set slot(k), k < RING_SLOTS - 1 ? slot(k + 1) : used
        .endfor
        dmawait RING_SLOTS - 1
        .for k, 0, PACKET
            .function word_of(word) = lhu(slot(0) + (k * sketch.BYTES + 2 * word))
            vbytes acc, [query], word_of(sketch.waves)
            .for pair, 1, SKETCH_WORDS
                vbytes.mac acc, [query + pair], word_of(sketch.waves + pair)
            .endfor
            vpassb.u.mac.m bound(k):[bounds + k + first], v0, word_of(sketch.spread), 32 / 2
        .endfor
    end
    keep_least least, where, bound, first
    .for k, 0, PACKET
        vadd where(k):[SEEDS + k], where(k), k
    .endfor
    .for k, 0, PACKET
        vmov [bounds + where(k)], NONE
    .endfor
.endprocedure

# Lists the entries whose bounds allow a distance up to the second nearest's. A last packet is filled up with zeros.
.procedure make_shortlist(scalar size) -> vector length
    .vector second(2), limit
    squared_distance second, QUERY, SECOND
    vmul.u acc, second(0), ceil(65536 * SQUARED_GAIN / 2)
    vmcc acc, second(1), ceil(65536 * SQUARED_GAIN / 2)
    vmac acc, ceil(SQUARED_SLACK / 2) + 1 + 256, 1
    vsub.u.mac.m.s limit, v0, [QUERY + SKETCH_SPREAD], 32 / 2
    fill [BOUNDS + size], SCAN, NONE
    vmov length, 0
    for.plain first, 0, size, SCAN
        .vector place(SCAN)
        vmov place(0), length
        .for k, 0, SCAN
            vslt.mac k < SCAN - 1 ? place(k + 1) : length, [BOUNDS + k + first], limit, 1
        .endfor
        .for k, 0, SCAN                     # each entry stays only if the next has another place
            vmov [BOUNDS + place(k)], first + k
        .endfor
    end
    for.plain word, BOUNDS, BOUNDS + PACKET
        vmov [word + length], 0
    end
.endprocedure
