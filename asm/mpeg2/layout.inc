# The local memory of a PE, which decodes one macroblock at a time.

.include "interface.inc"

RECORD = 0                                  # its levels turn into coefficients in place
MOTION = RECORD + macroblock.WORDS          # a copy of the record's start, which lasts while the next record arrives
MOTION_WORDS = macroblock.quantiser
MATRICES = MOTION + MOTION_WORDS
SAMPLES = MATRICES + 2 * 64                 # 16 rows of luma and 8 of chroma: the residual, and then the result
CHROMA_SAMPLES = 16 * 16                    # from there on
SOURCES = SAMPLES + 24 * 16                 # what each prediction is made from
RGB = SOURCES                               # once they are used up

# A source has room for a further sample across, and a further line in each half. If the halves are fetched apart, they
# take its rows in turn.
LUMA_PITCH = 17
CHROMA_PITCH = 18
CHROMA_SOURCE = 18 * LUMA_PITCH
SOURCE_WORDS = CHROMA_SOURCE + 10 * CHROMA_PITCH
.assert SOURCES + 2 * SOURCE_WORDS <= LOCAL_WORDS, "MPEG-2 needs local memories of 2048 words"

.region record, RECORD
.region motion, MOTION
.region weights, MATRICES
.region samples, SAMPLES
.region sources, SOURCES
.region rgb, RGB

.function coefficients(block) = [record + macroblock.levels + 64 * block]
