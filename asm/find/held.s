# From the refit on, local memory holds the pairs: all of them, or of a large object one part at a time.

.include "ransac.s"

HELD_BATCHES = 128
HELD_PAIRS = HELD_BATCHES * PES
HELD_END = HELD_BATCHES * pair.WORDS
.region match, 0, HELD_END

first_held = origin_shape + 4               # in data memory: a pair's number

# Gives the address of the part that is held. Transfers then move it.
.procedure shape_part -> scalar address
    batches = min((sought_word(object.count) - lw(first_held) + PES - 1) // PES, HELD_BATCHES)
    rectangle PES * pair.WORDS, batches, PES * pair.BYTES
    deal pair.WORDS, pair.WORDS, 0
    set address, lw(its_pairs) + lw(first_held) * pair.BYTES
.endprocedure

.procedure load_part(scalar first)
    sw first, first_held
    dmaload shape_part(), 0
.endprocedure

.procedure store_part
    dmastore shape_part(), 0
.endprocedure

# Gives the place in `match` of the batch from pair number `first` on.
.procedure hold_batch(scalar first) -> scalar at
    if (first & -HELD_PAIRS) != lw(first_held)
        call store_part
        call load_part(first)
    end
    set at, first % HELD_PAIRS // (PES / pair.WORDS)
    dmawait 0
.endprocedure
