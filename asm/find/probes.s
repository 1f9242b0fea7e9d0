# What the searches need of a feature beside its descriptor: a label with its place and shape, and for the frame's a
# probe and a sketch. This file also gives asm/match the names that it asks for.

.include "memory.inc"

.data
.align 4
query_count: .space 4
descriptors: .space 4
feature_bytes: .word sift.feature.BYTES
credit:     .space 4                        # the cycles that pruning has saved in this frame. Negative once it has ended
holds_frame: .space 4                       # whether the whole frame is a block, and in its place for pruning
.text

queries = its_features
query_stride = feature_bytes
descriptor_count = features
descriptor_stride = feature_bytes
notes = probes_address
HEAD_WORDS = sift.feature.descriptor
LABEL_WORDS = 3                             # a place and a shape
chunks = scratch
.include "match/plain.s"

SKETCH_WORDS = sketch.WORDS - sketch.waves
.include "match/sketch.s"
.include "slices.s"

OCTAVE_BITS = 4
.assert probe.x == OWN - SPREAD and probe.BYTES == NOTE_BYTES and 2 * CHUNK_BYTES == SCRATCH_BYTES, "a probe is a note"

BIAS_UNIT = TAGS / 4                        # of a hash of two bits, which so changes no distance
TAKEN = 0x2000                              # in the upper word of a spread: further than any of SIFT's descriptors
.assert BIAS_UNIT > TAG_MASK, "a bias must lie above the tag"

.procedure label_features(scalar at, shift)
    .region feature, 0
    .region query, [at]
    .vector unit, doublings, quadruple, angle, size  # the units in a pixel of the feature's octave
    vadd doublings, [feature + sift.feature.octave], 1
    vmov unit, 1 << (shift - 1)
    .for bit, 0, OCTAVE_BITS
        .vector is_set
        vand is_set, doublings, 1 << bit
        vcmp is_set, 0
        vmul.gt unit, unit, 1 << (1 << bit)
    .endfor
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
.endprocedure

.procedure label_queries(scalar at)
    call label_features(at, lw(its_shift))
.endprocedure

# A probe's spread has a bias, which decides between identical copies of a feature, whatever their order. If copies
# are sought, a ramp across the frame gives most features to the same one.
.procedure label_descriptors(scalar at, first, count)
    .vector hash, ramp
    call label_features(at, lw(frame_shift))
    vmul acc, [at + OWN], 40503
    vmac.m hash, [at + OWN + 1], 28657
    vmul acc, [at + OWN], 197
    vmac.h ramp, [at + OWN + 1], 315
    vand.mul acc, hash, 3, BIAS_UNIT
    vmac acc, ramp, TAGS * (lw(copies) > 1)
    vmac.u [at + SPREAD], [at + SPREAD], 1
    vmcc [at + SPREAD + 1], [at + SPREAD + 1], 1
.endprocedure

# The sketches are only for pruning. A batch's leave while the next is taken, and a few stand again behind the last to
# fill its packet up.
.procedure write_probes
    stage prepare
    sw lw(sift.results_address) + sift.summary.BYTES, descriptors
    call request_batch(lw(descriptors), sift.feature.BYTES, 0, lw(features))
    dmawait 0
    sw (lw(credit) >= 0) & (lw(features) <= BLOCK), holds_frame
    for first, 0, lw(features), PES
        call take_descriptors(QUERY, first, lw(features))
        if CAN_PRUNE and lw(credit) >= 0
            if lw(holds_frame)
                call make_slices(BLOCK_SLICES + first, QUERY + SWAPPED, BOUNDS)
            end
            dmawait 2                       # for the sketches before
            if lw(holds_frame)
                call request_spreads(spreads + 4 * first, first, min(lw(features) - first, PES))
            end
            call make_sketch(QUERY, 0)
            call store_sketches(first, min(lw(features) - first, PES))
            dmawait 1                       # for the next batch
        else
            dmawait 0
        end
    end
    if CAN_PRUNE and lw(credit) >= 0
        call store_sketches(lw(features), PACKET)
    end
    dmawait 0
.endprocedure

.procedure request_spreads(scalar target, first, count)
    rectangle 2, count, probe.BYTES
    dmaload.c lw(notes) + first * probe.BYTES, target
.endprocedure

.procedure store_sketches(scalar first, count)
    rectangle count * sketch.WORDS, 1, 0
    dmaset RUN, sketch.WORDS
    dmastore lw(sketches_address) + first * sketch.BYTES, QUERY + SKETCH_SPREAD
.endprocedure
