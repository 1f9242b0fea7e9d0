# For each query, the nearest of a set of descriptors, if it passes Lowe's ratio test.
#
# Each PE holds one query, and the control unit broadcasts the set. As |q - d|^2 = |q|^2 + (|d|^2 - 2 q.d), the search
# ranks by the bracket alone: one multiply for each of a descriptor's 128 bytes.

.include "lib/transfers.inc"

.parameters job                             # addresses count from the start of the window
    u32 queries
    u32 query_count
    u32 descriptors
    u32 descriptor_count
    u32 norms                               # working memory: four bytes for each descriptor
    u32 results                             # one for each query
    u32 ratio                               # hundredths
    u32 query_stride                        # bytes from one to the next: even, and at least 128
    u32 descriptor_stride
.endparameters

.record result
    i32 nearest                             # its number in the set, or -1
    u32 squared_distance
.endrecord

VALUES = 128
NORM_BYTES = 4

# Local memory
NORM = VALUES
RESULT = NORM + NORM_BYTES / 2
PACKED = RESULT + result.WORDS              # words arrive twice as fast as bytes
.region query, 0
.region packed, PACKED

# Gives each of `count` PEs a descriptor: times -2 in `query`, and its squared length at NORM.
.procedure load_batch(scalar address, count, stride)
    GROUP = 8
    record_in_each_pe count, VALUES / 2, stride
    dmaload address, PACKED
    dmawait 0
    .vector low, high
    .scalar word
    vmov low, 0
    vmov high, 0
    set word, 0
    for.plain first, 0, VALUES, GROUP
        .vector value(GROUP)
        .for k, 0, GROUP / 2
            vand value(2 * k), [packed + word + k], 255
            vsrl value(2 * k + 1), [packed + word + k], 8
        .endfor
        vmov.u acc, low
        .for k, 0, GROUP
            vmac k == GROUP - 1 ? low : acc, value(k), value(k)
        .endfor
        vmcc high, high, 1
        .for k, 0, GROUP
            vmul [query + first + k], value(k), -2
        .endfor
        set word, word + GROUP / 2
    end
    vmov [NORM], low
    vmov [NORM + 1], high
.endprocedure

.include "search.s"

# Writes RESULT. The test is 10000 best < ratio^2 second, and fails without a second.
.procedure test_ratio(vector nearest(2), best(2), second(2))
    vadd.u best(0), best(0), [NORM]
    vadd.mcc best(1), best(1), [NORM + 1], 1
    vadd.u second(0), second(0), [NORM]
    vadd.mcc second(1), second(1), [NORM + 1], 1
    weight = -lw(ratio) * lw(ratio) * (lw(descriptor_count) >= 2)
    .vector margin
    vmul.u acc, best(0), 10000
    vmac.u acc, second(0), weight
    vmcc acc, best(1), 10000
    vmac.s margin, second(1), weight
    vcmp margin, 0
    .for half, 0, 2
        vsel.lt [RESULT + result.nearest + half], nearest(half), -1
        vmov [RESULT + result.squared_distance + half], best(half)
    .endfor
.endprocedure

.procedure match_descriptors
    stage norms
    for first, 0, lw(descriptor_count), PES
        count = min(lw(descriptor_count) - first, PES)
        call load_batch(lw(descriptors) + first * lw(descriptor_stride), count, lw(descriptor_stride))
        record_in_each_pe count, NORM_BYTES / 2, NORM_BYTES
        dmastore lw(norms) + first * NORM_BYTES, NORM
    end

    stage search
    for first, 0, lw(query_count), PES
        .vector nearest(2), best(2), second(2)
        count = min(lw(query_count) - first, PES)
        call load_batch(lw(queries) + first * lw(query_stride), count, lw(query_stride))
        call nearest, best, second, search()
        call test_ratio(nearest, best, second)
        record_in_each_pe count, result.WORDS, result.BYTES
        dmastore lw(results) + first * result.BYTES, RESULT
    end
    dmawait 0
.endprocedure
