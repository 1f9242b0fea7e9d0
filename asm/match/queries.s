# What all searches share: a query's words in local memory, the keys that order the set for it, and the ratio test.
#
# With the sums taken over a descriptor's pairs of bytes,
#
#     |q - d|^2 = sum (q0 - q1)^2 + sum (d0 - d1)^2 + 2 sum (q1 - d0) (q0 - d1).
#
# The first two sums are the `spread` of q and of d, and are computed once. The third takes a `vbytes` for each pair.

.include "lib/transfers.inc"

.stages prepare, matching

PAIRS = 64

# A key is TAGS (|q - d|^2 - the spread of q), in two words. Spreads are held times TAGS too.
TAGS = 128
FAR = 0x4000                                # in a key's upper word: beyond any descriptor

# A query's words. A descriptor of the set that is in local memory has the same.
SWAPPED = 0                                 # the descriptor, with each word's bytes swapped
SPREAD = SWAPPED + PAIRS
OWN = SPREAD + 2                            # its label
NEAREST = OWN + LABEL_WORDS                 # the label of the best
BEST = NEAREST + LABEL_WORDS                # the lowest key
SECOND = BEST + 2
SKETCH_SPREAD = SECOND + 2                  # only pruning has words from here on
SKETCH = SKETCH_SPREAD + 1

# In external memory, a descriptor of the set has a note: its words from SPREAD on.
NOTE_WORDS = (NEAREST - SPREAD + 1) & -2
NOTE_BYTES = 2 * NOTE_WORDS

.region arrived, HEAD_WORDS
ARRIVED_END = HEAD_WORDS + PAIRS

# Asks for the batch from number `first` on, as far as `limit` allows. It lands in `arrived`.
.procedure request_batch(scalar address, stride, first, limit)
    record_in_each_pe max(min(limit - first, PES), 0), HEAD_WORDS + PAIRS, stride
    dmaload address + first * stride, 0
.endprocedure

# Copies `words` words with their bytes swapped, and gives their spread, negated.
.procedure swap_bytes(scalar source, target, words) -> vector low, high
    STEP = 4
    .scalar from, to
    .region given, [from]
    .region swapped, [to]
    set from, source
    set to, target
    repeat.plain words // STEP, 1
        .for k, 0, STEP
            vmul.u.m [swapped + k], [given + k], 0x10001
        .endfor
        set from, from + STEP
        set to, to + STEP
    end
    vmov acc, 0
    set from, source
    set to, target
    repeat.plain words // STEP, 1
        .for k, 0, STEP
            vbytes.mac low, [given + k], [swapped + k]
        .endfor
        set from, from + STEP
        set to, to + STEP
    end
    vmac.h high, v0, 0
.endprocedure

# Makes the batch that has arrived the queries at local address `at`, but for their labels.
.procedure prepare_batch(scalar at)
    .vector low, high
    call low, high, swap_bytes(HEAD_WORDS, at + SWAPPED, PAIRS)
    vmul.u [at + SPREAD], low, -TAGS
    vmcc [at + SPREAD + 1], high, -TAGS
    .for word, 0, LABEL_WORDS
        vmov [at + NEAREST + word], 0
    .endfor
    .for half, 0, 2
        vmov [at + BEST + half], half * FAR
        vmov [at + SECOND + half], half * FAR
    .endfor
.endprocedure

# Prepares the batch of queries that was asked for, from number `first` on, and asks for the next one below `limit`.
.procedure take_queries(scalar at, first, limit)
    dmawait 0
    call prepare_batch(at)
    call label_queries(at)
    call request_batch(lw(queries), lw(query_stride), first + PES, limit)
.endprocedure

# The same for a batch of the set, whose notes it also writes. The caller waits for the batch.
.procedure take_descriptors(scalar at, first, limit)
    count = min(limit - first, PES)
    call prepare_batch(at)
    call label_descriptors(at, first, count)
    rectangle count * NOTE_WORDS, 1, 0
    dmaset RUN, NOTE_WORDS
    dmastore lw(notes) + first * NOTE_BYTES, at + SPREAD
    call request_batch(lw(descriptors), lw(descriptor_stride), first + PES, limit)
.endprocedure

# Leaves the lower of two keys in the first.
.macro keep_lower low, high, other_low, other_high
    vmin.set high, high, other_high
    vmin.u.eq low, low, other_low
    vmov.gt low, other_low
.endmacro

# Takes a key into the two lowest.
.macro rank_key best, second, low, high
    .vector loser(2)
    vmax.set loser(1), best(1), high
    vmin best(1), best(1), high
    vsel.gt loser(0), best(0), low
    vmax.u.eq loser(0), best(0), low
    vmin.u.eq best(0), best(0), low
    vmov.gt best(0), low
    keep_lower second(0), second(1), loser(0), loser(1)
.endmacro

.macro squared_distance distance, at, key
    vadd.u.mul acc, [at + key], [at + SPREAD], 65536 / TAGS
    vadd.mcc distance(0), [at + key + 1], [at + SPREAD + 1], 65536 / TAGS
    vmac.h distance(1), v0, 0
.endmacro

# Gives the two lowest squared distances, and sets L for a match. The test is 10000 best < ratio^2 second, and
# fails if the set has no second.
.macro test_ratio best, second, at
    .vector margin
    squared_distance best, at, BEST
    squared_distance second, at, SECOND
    weight = -lw(ratio) * lw(ratio) * (lw(descriptor_count) >= 2)
    vmul.u acc, best(0), 10000
    vmac.u acc, second(0), weight
    vmcc acc, best(1), 10000
    vmac.s margin, second(1), weight
    vcmp margin, 0
.endmacro
