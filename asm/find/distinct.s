# Chooses the pairs that RANSAC samples and scores: the best ranked in each bucket of a hash of the frame's place.
# So no two have one place in the frame, their number is bounded, and their order does not depend on the features'.

.include "memory.inc"

BUCKET_BITS = 8
BUCKETS = 1 << BUCKET_BITS
HASH_FACTOR = 0x9e3779b1
BUCKET_BYTES = 2 * pair.distance            # it holds the words before that
PAIRS_AT_ONCE = 64
.assert MAX_BATCH % PAIRS_AT_ONCE == 0, "the last transfer must stay among the pairs"

CHOSEN = 64                                 # in local memory: every PE gets the places and shapes of all
CHOSEN_WORDS = pair.shape + 1

buckets = scratch + PAIRS_AT_ONCE * pair.BYTES
BUCKETS_END = buckets + BUCKETS * BUCKET_BYTES
.assert BUCKETS_END <= scratch + SCRATCH_BYTES, "the buckets must fit"

# Ties go to the lower shape, then place in the frame, and then in the object.
.macro offer_pair at
    .scalar hash, is_before
    in_frame = lw(at + 2 * pair.frame_x)
    order = lw(at + 2 * pair.shape)
    in_object = lw(at + 2 * pair.object_x)
    srl hash, in_frame * HASH_FACTOR, 32 - BUCKET_BITS
    bucket = (hash << 3) + (hash << 2)
    .assert BUCKET_BYTES == 12 and pair.rank == pair.shape + 1, "the rank leads the order"
    held = lw(bucket + (buckets + 2 * pair.shape))
    set is_before, in_object < lw(bucket + (buckets + 2 * pair.object_x))
    set is_before, in_frame < lw(bucket + (buckets + 2 * pair.frame_x)) + is_before
    if order < held + is_before
        sw in_object, (buckets + 2 * pair.object_x)(bucket)
        sw in_frame, (buckets + 2 * pair.frame_x)(bucket)
        sw order, (buckets + 2 * pair.shape)(bucket)
    end
.endmacro

.procedure choose_distinct -> scalar count
    .scalar source, rest, entry
    stage ransac
    vmov acc, 0                             # a stage starts at an array instruction
    .scalar empty
    set empty, NO_RANK << 16
    for.plain bucket, buckets, BUCKETS_END, BUCKET_BYTES
        sw empty, 2 * pair.shape(bucket)
    end
    call shape_batch(1, PAIRS_AT_ONCE * pair.WORDS)
    set source, lw(its_pairs)
    set rest, sought_word(object.count)
    do
        .scalar at
        dmaload.c source, scratch
        dmawait 0
        last = scratch + min(rest, PAIRS_AT_ONCE) * pair.BYTES
        set at, scratch
        do
            offer_pair at
            set at, at + pair.BYTES
        until at == last
        set source, source + PAIRS_AT_ONCE * pair.BYTES
        set rest, rest - PAIRS_AT_ONCE
    until rest <= 0

    set entry, 0
    for.compact bucket, buckets, BUCKETS_END, BUCKET_BYTES
        .for word, 0, CHOSEN_WORDS
            vmov [entry + CHOSEN + word], lhu(bucket + 2 * word)
        .endfor
        set entry, entry + ((lh(bucket + 2 * pair.rank) - NO_RANK) >> 31 & CHOSEN_WORDS)
    end
    set count, entry // CHOSEN_WORDS
.endprocedure
