# Matches each of the object's features with the frame's, by the ratio test.
#
# Descriptors are rounded to the levels 0..30, so that one multiplication makes two products: bits 12 and up of
# (4096 q1 + q0) (4096 d0 + d1) are q0 d0 + q1 d1. A descriptor's length keeps the sums of 64 such terms within 12 bits.

.include "interface.inc"

LEVEL_SCALE = 30                            # / 256
LEVEL_PAIRS = 64
FIELD = 4096
MAX_OCTAVES = 11

# Local memory holds a batch as it arrives, the same as probes, and then many batches of the object's as queries.
.region feature, 0
.region outgoing, sift.feature.WORDS
QUERIES = sift.feature.WORDS + probe.WORDS

# A query opens with its pair. While the search runs, that holds the two highest closenesses.
BEST = pair.distance
SECOND = pair.state
HALF_NORM = pair.WORDS
LEVELS = HALF_NORM + 1                      # two words that add up to 4096 q1 + q0, which has 17 bits
QUERY_WORDS = LEVELS + 2 * LEVEL_PAIRS
RESIDENT_BATCHES = (LOCAL_WORDS - QUERIES) // QUERY_WORDS

# Writes a batch of features both as probes and as the queries at local address `at`.
.procedure quantise_batch(scalar address, count, shift, at)
    .region query, [at]
    call shape_batch(count, sift.feature.WORDS)
    dmaload address, 0
    dmawait 0

    .vector unit, quadruple, norm           # the units in a pixel of the feature's octave
    vmov unit, 1 << (shift - 1)
    for.plain octave, 0, MAX_OCTAVES
        vcmp [feature + sift.feature.octave], octave
        vadd.ge unit, unit, unit
    end
    vmul quadruple, unit, 4
    .for axis, 0, 2
        .vector place
        vmul.r.h acc, [feature + (axis == 0 ? sift.feature.x_offset : sift.feature.y_offset)], quadruple
        vmcc.s place, [feature + (axis == 0 ? sift.feature.x : sift.feature.y)], unit
        vmax [outgoing + probe.x + axis], place, 0
        vmax [query + pair.object_x + axis], place, 0
    .endfor
    vmov [query + BEST], 0
    vmov [query + SECOND], 0

    .scalar source, target, levels
    set source, sift.feature.descriptor
    set target, sift.feature.WORDS + probe.levels
    set levels, at + LEVELS
    vmov norm, 1
    repeat.plain LEVEL_PAIRS
        .vector even, odd
        vand.u.mul.r.h even, [source], 0x00ff, 256 * LEVEL_SCALE
        vand.u.mul.r.h odd, [source], 0xff00, LEVEL_SCALE
        vmul acc, even, even
        vmac acc, odd, odd
        vmac norm, norm, 1
        vmul [levels], odd, FIELD / 2
        vmac [levels + 1], even, 1
        vmul acc, even, FIELD
        vmac [target], odd, 1
        vmac.h [target + 1], v0, 0
        set source, source + 1
        set target, target + 2
        set levels, levels + 2
    end
    vmul.u.h [query + HALF_NORM], norm, 32768
    vadd.u.mul.h [outgoing + probe.half_norm], norm, 2, 32768
.endprocedure

.procedure make_probes
    stage quantise
    .scalar source, target, rest
    set source, lw(sift.results_address) + sift.summary.BYTES
    set target, lw(probes_address)
    set rest, lw(features)
    do
        call quantise_batch(source, rest, lw(frame_shift), QUERIES)
        call shape_batch(rest, probe.WORDS)
        dmastore target, sift.feature.WORDS
        set source, source + PES * sift.feature.BYTES
        set target, target + PES * probe.BYTES
        set rest, rest - PES
    until rest <= 0
.endprocedure

# Shows each probe to `batches` batches of queries, while the next probe arrives. A closeness is 16 times
# (4095 - distance), and its low four bits mean nothing.
.procedure search(scalar batches)
    .assert 2 * probe.BYTES <= SCRATCH_BYTES, "two probes must fit"
    .scalar source, shown, rest
    stage matching
    call shape_batch(1, probe.WORDS)
    set source, lw(probes_address)
    set shown, scratch
    set rest, lw(features)
    dmaload.c source, shown
    do
        .scalar at
        .region query, [at]
        following = shown ^ (scratch ^ (scratch + probe.BYTES))
        set source, source + probe.BYTES
        dmaload.c source, following
        dmawait 1
        set at, QUERIES
        repeat.compact batches, 1
            .vector closeness, runner_up
            vadd.mul acc, [query + HALF_NORM], lhu(shown + 2 * probe.half_norm), -FIELD
            .for k, 0, LEVEL_PAIRS
                target = k == LEVEL_PAIRS - 1 ? closeness : acc
                vadd.u.mac.m target, [query + LEVELS + 2 * k], [query + LEVELS + 2 * k + 1], lw(shown + (2 * probe.levels + 4 * k))
            .endfor
            vmin.u runner_up, [query + BEST], closeness
            vmax.u.set [query + BEST], [query + BEST], closeness
            vmov.lt [query + pair.frame_x], lhu(shown + 2 * probe.x)
            vmov.lt [query + pair.frame_y], lhu(shown + 2 * probe.y)
            vmax.u [query + SECOND], [query + SECOND], runner_up
            set at, at + QUERY_WORDS
        end
        set shown, following
        set rest, rest - 1
    until rest == 0
.endprocedure

# Completes the pairs of a batch that has `count` features, or more. The test is 10000 best < ratio^2 second.
.macro test_ratio at, count
    .vector best, second, margin
    vxor.u.mul.h best:[at + pair.distance], [at + BEST], 0xffff, FIELD
    vxor.u.mul.h second, [at + SECOND], 0xffff, FIELD
    vmul acc, best, -10000
    vmac.s margin, second, lw(ratio) * lw(ratio)
    vmov [at + pair.state], 0
    vcmp v0, margin
    ands.u id, count
    vmov.lt [at + pair.state], PAIR_MATCHED
.endmacro

.procedure match_object
    .scalar source, target, unread, unwritten
    set source, lw(object_address)
    set target, lw(pairs_address)
    set unread, lw(object_count)
    do
        .scalar batches, at
        stage quantise
        set unwritten, unread
        set batches, 0
        set at, QUERIES
        do
            call quantise_batch(source, unread, lw(object_shift), at)
            set source, source + PES * sift.feature.BYTES
            set unread, unread - PES
            set at, at + QUERY_WORDS
            set batches, batches + 1
        until unread <= 0 or batches == RESIDENT_BATCHES

        call search(batches)
        call shape_batch(PES, pair.WORDS)
        set at, QUERIES
        repeat.plain batches, 1
            test_ratio at, unwritten
            dmastore target, at
            set target, target + PES * pair.BYTES
            set unwritten, unwritten - PES
            set at, at + QUERY_WORDS
        end
    until unread <= 0
.endprocedure
