# Whether pruning pays. It goes on while its `credit` lasts, and changes no result.

.include "match/range.s"
.include "shortlist.s"

FEW = 6 * PES                               # descriptors, on which a batch saves nothing
CAN_PRUNE = PES == PAIRS and BLOCK > FEW    # other arrays would gain little or nothing

# About how many cycles a batch saves or costs. They only decide when to give up.
PLAIN_CYCLES = 72                           # for each descriptor
SAVED_CYCLES = 48
BATCH_CYCLES = 5500
PACKET_CYCLES = 65
ROUND_CYCLES = 260
FIRST_CREDIT = 12000                        # for a bad start

# Pruning starts if it can pay for the frame's sketches, and if a failure, which wastes about as much as a batch of the
# plain search takes, would be a small share of the frame's time.
PAYING_PAIRS = 10 * PES                     # batches of the objects, times the frame's features beyond FEW
PIXELS_A_FEATURE = 40                       # SIFT takes as long for these as a batch takes for a feature
LEAST_BATCHES = 9                           # the frame's time
ENOUGH_BATCHES = 16
.procedure start_credit
    batches = min(lw(all_features) // PES, ENOUGH_BATCHES)
    pixels = lw(sift.image_width) * lw(sift.image_height) << 2 * lw(sift.doubling)
    sw -1, credit
    if batches * (lw(features) - FEW) > PAYING_PAIRS and lw(ratio) >= LEAST_RATIO
        if batches + pixels // (PIXELS_A_FEATURE * lw(features)) >= LEAST_BATCHES
            sw FIRST_CREDIT, credit
        end
    end
.endprocedure

# Credits what a batch saves, if its shortlists have these lengths.
.procedure book_batch(vector length, scalar size)
    .vector packets
    .scalar cycles, rounds
    vadd.mul.h packets, length, PACKET - 1, 65536 / PACKET
    vmul sum, packets, PACKET_CYCLES
    pop cycles
    call rounds, largest(packets)
    sw min(lw(credit) + SAVED_CYCLES * size - BATCH_CYCLES - cycles - rounds * ROUND_CYCLES, 1 << 30), credit
.endprocedure
