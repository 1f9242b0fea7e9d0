# Each PE decodes one macroblock.

# A macroblock's record, as the host's parser leaves it. The control unit reads the header too.
QUANTISER = 0
IS_INTRA = 1
HAS_FIELD_DCT = 2
PREDICTS_FIELDS = 3
USES_DIRECTION = 4                          # forward, backward
VECTORS = 6                                 # by direction and field: x, y in half samples
SOURCE_FIELDS = 14                          # by direction and field
HEADER_WORDS = 20
COEFFICIENTS = HEADER_WORDS                 # six blocks
RECORD_WORDS = COEFFICIENTS + 6 * 64

# Local memory, after the record. Chroma rows hold Cb and Cr in turn, as they do in a frame.
MATRICES = RECORD_WORDS                     # non-intra, intra
SAMPLES = MATRICES + 2 * 64                 # 16 rows of luma and 8 of chroma: the residual, and then the result
CHROMA_SAMPLES = SAMPLES + 16 * 16
# What each direction is predicted from, with room for a further sample across, and a further line of each field.
LUMA_PITCH = 17
CHROMA_PITCH = 18
SOURCES = SAMPLES + 24 * 16
CHROMA_SOURCE = 18 * LUMA_PITCH
SOURCE_WORDS = CHROMA_SOURCE + 10 * CHROMA_PITCH
RGB = SOURCES
.assert SOURCES + 2 * SOURCE_WORDS <= LOCAL_WORDS, "MPEG-2 needs local memories of 2048 words"

batch_size = $k0
