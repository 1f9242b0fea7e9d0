# The local memory of a PE, which decodes one macroblock at a time.

.include "interface.inc"

RECORD = 0
BLOCKS = RECORD + macroblock.WORDS          # their levels turn into coefficients in place
MOTION = BLOCKS + 8 * 64                    # a copy of the record's start, which lasts while the next record arrives
MOTION_WORDS = macroblock.quantiser
SAMPLES = MOTION + MOTION_WORDS             # 16 rows of luma and 8 or 16 of chroma: the residual, and then the result
CHROMA_SAMPLES = 16 * 16                    # from there on
SOURCES = SAMPLES + 32 * 16                 # what each prediction is made from
RGB = SOURCES                               # once they are used up

# A source has room for a further sample across, and a further line in each half. If the halves are fetched apart, they
# take its rows in turn. Chroma comes first, and in 4:2:2 it runs on over the luma.
LUMA_PITCH = 17
CHROMA_PITCH = 18
LUMA_SOURCE = 10 * CHROMA_PITCH
SOURCE_WORDS = LUMA_SOURCE + 18 * LUMA_PITCH
.assert SOURCES + 2 * SOURCE_WORDS <= LOCAL_WORDS, "MPEG-2 needs local memories of 2048 words"

# Sets of planes.
LUMA = 1
CHROMA = 2

.region record, RECORD, BLOCKS - RECORD
.region coefficients, BLOCKS, MOTION - BLOCKS
.region motion, MOTION, MOTION_WORDS
.region samples, SAMPLES, SOURCES - SAMPLES
.region sources, SOURCES, 2 * SOURCE_WORDS
.region rgb, RGB, 3 * 16 * 16

.function block_count() = 6 + 2 * lw(is_422)
