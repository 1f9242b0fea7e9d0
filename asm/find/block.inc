# Where the pruned search keeps a batch of queries, and a block of the frame's descriptors.

.include "probes.s"

PACKET = 8                                  # descriptors are bounded, listed and measured so many at a time
SEED_COUNT = PACKET / 2
NONE = 32767                                # as a bound, as a key's upper word, or as an entry: a number within the block

# Data memory
RING_SLOTS = 4                              # for packets of sketches: one is read while the others arrive
SLOT_BYTES = PACKET * sketch.BYTES
SLOT_PITCH = 1 << ceil(log2(SLOT_BYTES))
ring = scratch
spreads = ring + RING_SLOTS * SLOT_PITCH    # the probes'

# Local memory, from its end down
QUERY = LOCAL_WORDS - (SKETCH + SKETCH_WORDS)
LOWEST = QUERY + SPREAD - max(BLOCK / PACKET + PACKET, PAIRS)  # of each packet's bounds, where the queries' descriptors have been
QUERY_SLICES = LOWEST - 1 - PAIRS
MEASURED = QUERY_SLICES - 4 * PACKET
SEEDS = MEASURED - SEED_COUNT
NEAREST_ENTRY = SEEDS - 1                   # NONE while the nearest is in an earlier block
BLOCK_SLICES = NEAREST_ENTRY - BLOCK
BOUNDS = ARRIVED_END                        # where sketches are made. The shortlist replaces them

BLOCK_ROOM = QUERY + SPREAD - PAIRS - SEED_COUNT - 6 * PACKET - 2 - BOUNDS
BLOCK = min(BLOCK_ROOM * PACKET // (2 * PACKET + 1), (scratch + SCRATCH_BYTES - spreads) // 4) & -PACKET
.assert max(SKETCHING_END, BOUNDS + BLOCK + PACKET) <= BLOCK_SLICES, "finding needs more local memory"
