# Matches each of the object's features with the frame's, by the matcher's search and ratio test.

.include "interface.inc"

NOTE_BYTES = probe.BYTES
CHUNK = SIDE == 16 ? 16 : 28                # as data memory allows beside SIFT
.function label(number, note, half) = lhu(note + 2 * (probe.x + half))
.include "match/search.s"

MAX_OCTAVES = 11
.assert sift.feature.descriptor == HEAD_WORDS, "a feature arrives whole"
.assert probe.x == OWN - SPREAD and pair.frame_x == NEAREST - OWN, "a query holds its probe and its pair"

# The stages use this part of data memory in turn.
SCRATCH_BYTES = 2 * CHUNK_BYTES
.data
.align 4
scratch:
chunks:     .space SCRATCH_BYTES
.text

# Makes a batch of features the queries at local address `at`, with their places in OWN.
.procedure load_features(scalar address, count, shift, at)
    .region feature, 0
    .region query, [at]
    call shape_batch(count, sift.feature.WORDS)
    dmaload address, 0
    dmawait 0

    .vector unit, quadruple                 # the units in a pixel of the feature's octave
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
        vmax [query + OWN + axis], place, 0
    .endfor
    call prepare_queries(at)
.endprocedure

.procedure make_probes
    stage prepare
    .scalar source, target, rest
    set source, lw(sift.results_address) + sift.summary.BYTES
    set target, lw(probes_address)
    set rest, lw(features)
    do
        call load_features(source, rest, lw(frame_shift), QUERIES)
        call shape_batch(rest, probe.WORDS)
        dmastore target, QUERIES + SPREAD
        set source, source + PES * sift.feature.BYTES
        set target, target + PES * probe.BYTES
        set rest, rest - PES
    until rest <= 0
.endprocedure

# Completes the pairs of a batch that has `count` features, or more.
.macro complete_pairs at, count
    .vector best(2)
    test_ratio best, at, lw(ratio), lw(features)
    ands.u id, count
    vmul.u acc, best(0), 65536 / DISTANCE_UNIT
    vmcc [at + OWN + pair.distance], best(1), 65536 / DISTANCE_UNIT
    vmov [at + OWN + pair.state], 0
    vmov.lt [at + OWN + pair.state], PAIR_MATCHED
.endmacro

.procedure match_object
    .scalar source, target, unread, unwritten
    set source, lw(object_address)
    set target, lw(pairs_address)
    set unread, lw(object_count)
    do
        .scalar batches, at
        stage prepare
        set unwritten, unread
        set batches, 0
        set at, QUERIES
        do
            call load_features(source, unread, lw(object_shift), at)
            set source, source + PES * sift.feature.BYTES
            set unread, unread - PES
            set at, at + QUERY_WORDS
            set batches, batches + 1
        until unread <= 0 or batches == RESIDENT_BATCHES

        stage matching
        descriptors = lw(sift.results_address) + (sift.summary.BYTES + 2 * sift.feature.descriptor)
        call search(batches, descriptors, lw(features), sift.feature.BYTES, lw(probes_address))
        call shape_batch(PES, pair.WORDS)
        set at, QUERIES
        repeat.plain batches, 1
            complete_pairs at, unwritten
            dmastore target, at + OWN
            set target, target + PES * pair.BYTES
            set unwritten, unwritten - PES
            set at, at + QUERY_WORDS
        end
    until unread <= 0
.endprocedure
