# Gives each of the object's features its nearest in the frame, by the matcher's search and ratio test.

.include "memory.inc"

NOTE_BYTES = probe.BYTES
LABEL_WORDS = 3
.function label(number, note, k, word) = lhu(note + (k * NOTE_BYTES + 2 * (probe.x + word)))
chunks = scratch
.include "match/search.s"

MAX_OCTAVES = 11
.assert sift.feature.descriptor == HEAD_WORDS, "a feature arrives whole"
.assert probe.x == OWN - SPREAD and 2 * CHUNK_BYTES == SCRATCH_BYTES, "a query opens with its probe"

BIAS_UNIT = TAGS / 4                        # of a hash of two bits, which so changes no distance
TAKEN = 0x2000                              # in the upper word of a spread: further than any of SIFT's descriptors
.assert BIAS_UNIT > TAG_MASK, "a bias must lie above the tag"

# Makes a batch of features the queries at local address `at`, with their places and shapes in OWN.
.procedure load_features(scalar address, count, shift, at)
    .region feature, 0
    .region query, [at]
    call shape_batch(count, sift.feature.WORDS)
    dmaload address, 0
    dmawait 0

    .vector unit, quadruple, angle, size    # the units in a pixel of the feature's octave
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
    vand angle, [feature + sift.feature.angle], 0xff00
    vmul.u acc, [feature + sift.feature.sigma], 80  # within an octave, 5 sigma serves for 8 log2(sigma)
    vadd.mcc size, [feature + sift.feature.octave], shift, 8
    vadd [query + OWN + 2], angle, size
    call prepare_queries(at)
.endprocedure

# A probe's spread has a bias, which decides between identical copies of a feature, whatever their order. If copies
# are sought, a ramp across the frame gives most features to the same one.
.procedure make_probes
    stage prepare
    .scalar source, target, rest
    set source, lw(sift.results_address) + sift.summary.BYTES
    set target, lw(probes_address)
    set rest, lw(features)
    slope = TAGS * (lw(copies) > 1)
    do
        .vector hash, ramp
        call load_features(source, rest, lw(frame_shift), QUERIES)
        vmul acc, [QUERIES + probe.x], 40503
        vmac.m hash, [QUERIES + probe.y], 28657
        vmul acc, [QUERIES + probe.x], 197
        vmac.h ramp, [QUERIES + probe.y], 315
        vand.mul acc, hash, 3, BIAS_UNIT
        vmac acc, ramp, slope
        vmac.u [QUERIES + SPREAD], [QUERIES + SPREAD], 1
        vmcc [QUERIES + SPREAD + 1], [QUERIES + SPREAD + 1], 1
        call shape_batch(rest, probe.WORDS)
        dmastore target, QUERIES + SPREAD
        set source, source + PES * sift.feature.BYTES
        set target, target + PES * probe.BYTES
        set rest, rest - PES
    until rest <= 0
.endprocedure

# Writes the pairs of a batch that has `count` features, or more, over its descriptors. Counts the matches.
.macro complete_pairs at, count
    .vector best(2), second(2), is_match, promise, apart(2), matched
    made = [at + SWAPPED]
    test_ratio best, second, at, lw(ratio), lw(features)
    vmov is_match, 0
    vmov.lt is_match, 1
    .for axis, 0, 2
        vmov [made + pair.object_x + axis], [at + OWN + axis]
        vmov [made + pair.frame_x + axis], [at + NEAREST + axis]
    .endfor
    vsub [made + pair.shape], [at + NEAREST + 2], [at + OWN + 2]
    vmul.u acc, best(0), 65536 / DISTANCE_UNIT
    vmcc [made + pair.distance], best(1), 65536 / DISTANCE_UNIT

    vmul.u acc, best(0), 3 * 256            # near, and far from the second
    vmac.u acc, second(0), -2 * 256
    vmcc acc, best(1), 3 * 256
    vmac.s promise, second(1), -2 * 256
    vmax promise, promise, -16383
    vmin promise, promise, 16382
    vmul acc, promise, 2
    vxor.mac promise, is_match, 1, 1

    .for half, 0, 2
        vxor apart(half), [at + BEST + half], [at + SECOND + half]
    .endfor
    vand apart(0), apart(0), 0xffff - TAG_MASK
    vor apart(0), apart(0), apart(1)
    vcmp.u v0, apart(0)
    ands best(1), TAKEN / TAGS
    ands.u id, count
    vsel.lt [made + pair.rank], promise, NO_RANK
    .assert PAIR_MATCHED == 1, "a match's state is its count"
    vsel.lt matched:[made + pair.state], is_match, 0
    vmov sum, matched
.endmacro

.procedure match_object
    .scalar source, target, unread, unwritten
    set source, lw(its_features)
    set target, lw(its_pairs)
    set unread, sought_word(object.count)
    do
        .scalar batches, at
        stage prepare
        set unwritten, unread
        set batches, 0
        set at, QUERIES
        do
            call load_features(source, unread, lw(its_shift), at)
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
            .scalar matched
            complete_pairs at, unwritten
            dmastore target, at + SWAPPED
            pop matched
            sw lw(matches) + matched, matches
            set target, target + PES * pair.BYTES
            set unwritten, unwritten - PES
            set at, at + QUERY_WORDS
        end
        dmawait 0
    until unread <= 0
.endprocedure
