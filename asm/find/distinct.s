# Chooses the pairs that RANSAC samples and scores: the best ranked in each bucket of a hash of the frame's place.
# So no two have one place in the frame, their number is bounded, and their order does not depend on the features'.

.include "memory.inc"

BUCKET_BITS = 8
BUCKETS = 1 << BUCKET_BITS
HASH_FACTOR = 0x9e3779b1
PAIRS_AT_ONCE = 32                          # are offered while as many arrive
HALF_BYTES = PAIRS_AT_ONCE * pair.BYTES
.assert MAX_BATCH >= 2 * PAIRS_AT_ONCE, "the last transfer must stay among the pairs"

CHOSEN = 64                                 # in local memory: every PE gets the places and shapes of all
CHOSEN_WORDS = pair.shape + 1

# Each of a pair's first three longer words has a table, with a place for each bucket. The place before those takes the
# pairs that lose, which saves a branch.
TABLE_BYTES = 4 * (BUCKETS + 1)
buckets = scratch + 2 * HALF_BYTES + 4
.function field_of(word) = buckets + word // 2 * TABLE_BYTES + word % 2 * 2
.assert buckets + 3 * TABLE_BYTES <= scratch + SCRATCH_BYTES, "the buckets must fit"

# Ties go to the lower shape, then place in the frame, and then in the object.
.macro offer_pair at, factor
    .scalar hash, is_before
    in_frame = lw(at + 2 * pair.frame_x)
    order = lw(at + 2 * pair.shape)
    in_object = lw(at + 2 * pair.object_x)
    srl hash, in_frame * factor, 30 - BUCKET_BITS
    bucket = hash & 4 * (BUCKETS - 1)
    .assert pair.rank == pair.shape + 1, "the rank leads the order"
    set is_before, in_object < lw(bucket + field_of(pair.object_x))
    set is_before, in_frame < lw(bucket + field_of(pair.frame_x)) + is_before
    target = -(order < lw(bucket + field_of(pair.shape)) + is_before) & (bucket + 4)
    sw in_object, (field_of(pair.object_x) - 4)(target)
    sw in_frame, (field_of(pair.frame_x) - 4)(target)
    sw order, (field_of(pair.shape) - 4)(target)
.endmacro

.procedure choose_distinct -> scalar count
    .scalar source, rest, arriving, factor, entry
    stage ransac
    vmov acc, 0                             # a stage starts at an array instruction
    call shape_batch(1, PAIRS_AT_ONCE * pair.WORDS)
    set source, lw(its_pairs)
    set arriving, scratch
    dmaload.c source, arriving
    limit = lw(rank_limit)
    empty = limit << 16
    for.plain bucket, 0, 4 * BUCKETS, 4
        sw empty, field_of(pair.shape)(bucket)
        sw $zero, field_of(pair.frame_x)(bucket)  # a pair that does not count at best ties with an empty bucket
        sw $zero, field_of(pair.object_x)(bucket)
    end
    set factor, HASH_FACTOR
    set rest, sought_word(object.count)
    do
        .scalar at
        set at, arriving
        set arriving, arriving ^ (scratch ^ (scratch + HALF_BYTES))
        set source, source + HALF_BYTES
        dmaload.c source, arriving
        dmawait 1
        repeat.plain min(rest, PAIRS_AT_ONCE), 1
            offer_pair at, factor
            set at, at + pair.BYTES
        end
        set rest, rest - PAIRS_AT_ONCE
    until rest <= 0
    dmawait 0

    set entry, 0
    for.compact bucket, 0, 4 * BUCKETS, 4
        .for word, 0, CHOSEN_WORDS
            vmov [entry + CHOSEN + word], lhu(bucket + field_of(word))
        .endfor
        set entry, entry + ((lh(bucket + field_of(pair.rank)) - limit) >> 31 & CHOSEN_WORDS)
    end
    set count, entry // CHOSEN_WORDS
.endprocedure
