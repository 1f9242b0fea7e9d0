# Chooses the pairs that RANSAC samples and scores: the best ranked in each bucket of a hash of the frame's place.
# So no two have one place in the frame, their number is bounded, and their order does not depend on the features'.

.include "memory.inc"

BUCKET_BITS = 8
BUCKETS = 1 << BUCKET_BITS
HASH_FACTOR = 0x9e3779b1
BUCKET_BYTES = 2 * pair.distance            # it holds the words before that
PAIRS_AT_ONCE = 32                          # are offered while as many arrive
HALF_BYTES = PAIRS_AT_ONCE * pair.BYTES
.assert MAX_BATCH >= 2 * PAIRS_AT_ONCE, "the last transfer must stay among the pairs"

CHOSEN = 64                                 # in local memory: every PE gets the places and shapes of all
CHOSEN_WORDS = pair.shape + 1

discard = scratch + 2 * HALF_BYTES           # takes the pairs that lose, which saves a branch
buckets = discard + BUCKET_BYTES
BUCKETS_END = buckets + BUCKETS * BUCKET_BYTES
.assert BUCKETS_END <= scratch + SCRATCH_BYTES, "the buckets must fit"

# Ties go to the lower shape, then place in the frame, and then in the object.
.macro offer_pair at, factor
    .scalar hash, is_before
    in_frame = lw(at + 2 * pair.frame_x)
    order = lw(at + 2 * pair.shape)
    in_object = lw(at + 2 * pair.object_x)
    srl hash, in_frame * factor, 32 - BUCKET_BITS
    bucket = (hash << 3) + (hash << 2)
    .assert BUCKET_BYTES == 12 and pair.rank == pair.shape + 1, "the rank leads the order"
    held = lw(bucket + (buckets + 2 * pair.shape))
    set is_before, in_object < lw(bucket + (buckets + 2 * pair.object_x))
    set is_before, in_frame < lw(bucket + (buckets + 2 * pair.frame_x)) + is_before
    target = -(order < held + is_before) & (bucket + BUCKET_BYTES)
    sw in_object, (discard + 2 * pair.object_x)(target)
    sw in_frame, (discard + 2 * pair.frame_x)(target)
    sw order, (discard + 2 * pair.shape)(target)
.endmacro

.procedure choose_distinct -> scalar count
    .scalar source, rest, arriving, factor, entry
    stage ransac
    vmov acc, 0                             # a stage starts at an array instruction
    call shape_batch(1, PAIRS_AT_ONCE * pair.WORDS)
    set source, lw(its_pairs)
    set arriving, scratch
    dmaload.c source, arriving
    .scalar empty
    set empty, NO_RANK << 16
    for.plain bucket, buckets, BUCKETS_END, BUCKET_BYTES
        sw empty, 2 * pair.shape(bucket)
        sw $zero, 2 * pair.frame_x(bucket)  # a pair without a rank ties with an empty bucket
        sw $zero, 2 * pair.object_x(bucket)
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
    for.compact bucket, buckets, BUCKETS_END, BUCKET_BYTES
        .for word, 0, CHOSEN_WORDS
            vmov [entry + CHOSEN + word], lhu(bucket + 2 * word)
        .endfor
        set entry, entry + ((lh(bucket + 2 * pair.rank) - NO_RANK) >> 31 & CHOSEN_WORDS)
    end
    set count, entry // CHOSEN_WORDS
.endprocedure
