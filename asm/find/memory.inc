# What the stages share in data memory, beside the job and the result.

.include "interface.inc"

# The search holds as many descriptors at a time as its tags allow, and the room beside SIFT's plans.
CHUNK = max(min((SCRATCH_ROOM - 2 * PES * sift.PLAN_BYTES) // (2 * (128 + probe.BYTES)) & -4, 28), 16)
SCRATCH_BYTES = 2 * CHUNK * (128 + probe.BYTES)

.data
.align 4
sought:     .space object.BYTES             # the object that is being sought
its_shift:  .space 4
its_last:   .space 8                        # the place of its last pixel
its_features: .space 4                      # an address
its_pairs:  .space 4                        # likewise, for the present copy
rank_limit: .space 4                        # a pair counts only if its rank is below this
.text
.scratch scratch, SCRATCH_BYTES             # the stages use it in turn

.function sought_word(field) = lw(sought + 2 * field)
.function origin_at(word) = lw(origin + 4 * word)

PLACES = 4                                  # the words that a pair opens with

# Transfers move records of `words` words: `count` of them or a whole batch, whichever is less.
.procedure shape_batch(scalar count, words)
    if count > PES
        set count, PES
    end
    dmaset LENGTH, count * words
    dmaset ROWS, 1
    dmaset RUN, words
.endprocedure

# `gap` is under 256 if two pairs turn alike within 1 / `turns` of a turn, and scale alike within 16 / `sizes` octaves.
# `difference` is that of their shapes.
.macro shape_gap gap, difference, turns, sizes
    .vector turn, size
    vmul size, difference, 256
    vmul.m turn, difference, turns
    vmul.m size, size, 2 * sizes
    vmul acc, turn, turn
    vmac.m.s gap, size, size
.endmacro
