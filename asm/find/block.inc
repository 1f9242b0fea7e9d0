# Where the pruned search keeps a batch of queries, and a block of the frame's descriptors.

.include "probes.s"

PACKET = 8                                  # descriptors are bounded, and measured, so many at a time
SCAN = 14                                   # and listed so many: each takes an index register
NONE = 32767                                # as a bound, as a key's upper word, or as an entry: a number within the block

# Data memory
RING_SLOTS = 4                              # for packets of sketches: one is read while the others arrive
SLOT_BYTES = PACKET * sketch.BYTES
ring = scratch
spreads = ring + RING_SLOTS * SLOT_BYTES    # the probes'

# Local memory, from its end down
QUERY = LOCAL_WORDS - (SKETCH + SKETCH_WORDS)
QUERY_SLICES = QUERY - PAIRS
MEASURED = QUERY_SLICES - 4 * PACKET
SEEDS = MEASURED - PACKET
NEAREST_ENTRY = SEEDS - 1                   # NONE while the nearest is in an earlier block
BLOCK_SLICES = NEAREST_ENTRY - BLOCK
BOUNDS = ARRIVED_END                        # where sketches are made. The shortlist replaces them

BLOCK = min((NEAREST_ENTRY - BOUNDS - SCAN - PACKET) // 2, (scratch + SCRATCH_BYTES - spreads) // 4) & -PACKET
.assert SKETCHING_END <= BLOCK_SLICES, "finding needs more local memory"
