# Chooses the matches that RANSAC samples and scores: the closest in each bucket of a hash of the frame's place.
# So no two have one place in the frame, their number is bounded, and their order does not depend on the features'.

.include "search.s"

BUCKET_BITS = 8
BUCKETS = 1 << BUCKET_BITS
HASH_FACTOR = 0x9e3779b1
EMPTY = 0xffff                              # beyond any distance
PAIRS_AT_ONCE = 64
.assert MAX_BATCH % PAIRS_AT_ONCE == 0, "the last transfer must stay among the pairs"

CHOSEN = 256                                # in local memory: every PE gets the places of all

buckets = scratch + PAIRS_AT_ONCE * pair.BYTES
.assert (PAIRS_AT_ONCE + BUCKETS) * pair.BYTES <= SCRATCH_BYTES, "the buckets must fit"

# Ties go to the lower place in the frame, and then in the object.
.macro offer_match at
    .scalar hash, is_closer
    in_object = lw(at + 2 * pair.object_x)
    in_frame = lw(at + 2 * pair.frame_x)
    distance = lhu(at + 2 * pair.distance)
    srl hash, in_frame * HASH_FACTOR, 32 - BUCKET_BITS
    bucket = hash * pair.BYTES + buckets
    set is_closer, in_object < lw(bucket + 2 * pair.object_x)
    set is_closer, in_frame < lw(bucket + 2 * pair.frame_x) + is_closer
    if distance < lhu(bucket + 2 * pair.distance) + is_closer
        sw in_object, 2 * pair.object_x(bucket)
        sw in_frame, 2 * pair.frame_x(bucket)
        sh distance, 2 * pair.distance(bucket)
    end
.endmacro

.procedure choose_distinct -> scalar count
    .scalar source, rest, at, matched, cursor
    stage ransac
    vmov acc, 0                             # a stage starts at an array instruction
    for.plain bucket, buckets, buckets + BUCKETS * pair.BYTES, pair.BYTES
        sh EMPTY, 2 * pair.distance(bucket)
    end
    call shape_batch(1, PAIRS_AT_ONCE * pair.WORDS)
    set source, lw(pairs_address)
    set rest, lw(object_count)
    set matched, 0
    do
        dmaload.c source, scratch
        dmawait 0
        set source, source + PAIRS_AT_ONCE * pair.BYTES
        set at, scratch
        do
            if lhu(at + 2 * pair.state) != 0
                set matched, matched + 1
                offer_match at
            end
            set at, at + pair.BYTES
            set rest, rest - 1
        until rest == 0 or at == buckets
    until rest == 0
    sw matched, matches

    set count, 0
    for.plain bucket, buckets, buckets + BUCKETS * pair.BYTES, pair.BYTES
        entry = PLACES * count
        .for word, 0, PLACES
            vmov [entry + CHOSEN + word], lhu(bucket + 2 * word)
        .endfor
        set count, count + (lhu(bucket + 2 * pair.distance) < EMPTY)
    end
.endprocedure
