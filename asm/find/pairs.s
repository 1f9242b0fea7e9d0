# What becomes of a batch of the object's features once it has seen the frame, or a block of it.

.include "probes.s"

RANK_UNIT = 256                             # of a squared distance. All matches rank before all other pairs
STANDING_WORDS = SKETCH_SPREAD - NEAREST    # between two blocks, these wait in the pair's place
.assert STANDING_WORDS <= pair.WORDS, "a pair must have room for a search's standing"

# Writes a batch's pairs over its descriptors, with blanks from number `count` on.
.macro complete_pairs matched, at, count
    .vector best(2), second(2), is_match, rank, apart(2)
    made = [at + SWAPPED]
    test_ratio best, second, at
    vmov is_match, 0
    vmov.lt is_match, 1
    .for axis, 0, 2
        vmov [made + pair.object_x + axis], [at + OWN + axis]
        vmov [made + pair.frame_x + axis], [at + NEAREST + axis]
    .endfor
    vsub [made + pair.shape], [at + NEAREST + 2], [at + OWN + 2]
    vmul.u acc, best(0), 65536 / DISTANCE_UNIT
    vmcc [made + pair.distance], best(1), 65536 / DISTANCE_UNIT
    vmul.u acc, best(0), 65536 / RANK_UNIT
    vmcc acc, best(1), 65536 / RANK_UNIT
    vmac rank, is_match, -32768

    .for half, 0, 2
        vxor apart(half), [at + BEST + half], [at + SECOND + half]
    .endfor
    vand apart(0), apart(0), 0xffff - TAG_MASK
    vor apart(0), apart(0), apart(1)
    vcmp.u v0, apart(0)
    ands best(1), TAKEN / TAGS
    ands.u id, count
    vsel.lt [made + pair.rank], rank, NO_RANK
    .assert PAIR_MATCHED == 1, "a match's state is its count"
    vsel.lt matched:[made + pair.state], is_match, 0
.endmacro

.procedure put_away(scalar at, first, count, limit)
    .vector matched
    .scalar more
    call shape_batch(PES, pair.WORDS)
    target = lw(its_pairs) + first * pair.BYTES
    if limit < lw(features)
        dmastore target, at + NEAREST
        return
    end
    complete_pairs matched, at, count
    vmov sum, matched
    dmastore target, at + SWAPPED
    pop more
    sw lw(matches) + more, matches
.endprocedure

.procedure resume_queries(scalar at, first, count, from)
    if from > 0
        record_in_each_pe count, STANDING_WORDS, pair.BYTES
        dmaload lw(its_pairs) + first * pair.BYTES, at + NEAREST
    end
.endprocedure
