# From the refit on, local memory holds the pairs: all of them, or of a large object one part at a time.

.include "ransac.s"

HELD_BATCHES = 128
HELD_PAIRS = HELD_BATCHES * PES
HELD_END = HELD_BATCHES * pair.WORDS
.region match, 0, HELD_END

first_held = origin_shape + 4               # in data memory: a pair's number

.function held_batches() = min((sought_word(object.count) - lw(first_held) + PES - 1) // PES, HELD_BATCHES)

# Gives the address of the part that is held. Transfers then move it.
.procedure shape_part -> scalar address
    rectangle PES * pair.WORDS, held_batches(), PES * pair.BYTES
    deal pair.WORDS, pair.WORDS, 0
    set address, lw(its_pairs) + lw(first_held) * pair.BYTES
.endprocedure

# A blank batch makes their number even.
.procedure load_part(scalar first)
    sw first, first_held
    dmaload shape_part(), 0
    batches = held_batches()
    if batches % 2 == 1
        dmawait 1                           # for the part before to leave
        vmov [match + batches * pair.WORDS + pair.rank], NO_RANK
    end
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
