# What the host and the stages exchange. Addresses count from the start of the host's window.

.data
parameters:
image_address:          .word 0
image_stride:           .word 0             # bytes from row to row
image_width:            .word 0
image_height:           .word 0
doubling:               .word 0             # 1 for first octave -1
candidate_threshold:    .word 0             # grey levels / 256
contrast_threshold:     .word 0             # grey levels / 256
edge_threshold:         .word 0             # 4 r / (r + 1)^2, / 65536
max_features:           .word 0             # 0 keeps all
maps_address:           .word 0             # the gradient maps; windows read up to 28 rows beyond them on both sides
map_pitch:              .word 0             # bytes from row to row, in every octave
first_list:             .word 0
second_list:            .word 0
list_capacity:          .word 0             # records in each list
results_address:        .word 0
results_capacity:       .word 0             # features
root_sift:              .word 0
upright:                .word 0
mask_address:           .word 0
mask_stride:            .word 0             # 0 for no mask

# The results begin with a copy of this.
summary:
summary_version:        .word 1
summary_status:         .word 0
summary_count:          .word 0             # features that follow
summary_needed:         .word 0             # features found, or records that a list had to hold
.text

SUMMARY_BYTES = 16
STATUS_COMPLETE = 0
STATUS_RESULTS_FULL = 1
STATUS_LISTS_FULL = 2

BASE_SIGMA = 1.6
SCALES = 3

# The lists hold records of 16 words.
RECORD_WORDS = 16
RECORD_BYTES = 2 * RECORD_WORDS
RECORD_SHIFT = log2(RECORD_BYTES)

# A candidate. Its place is left as the strip saw it, since decoding is cheaper for a whole batch at once.
CANDIDATE_SLOT = 0                          # 32 * octaves since the first + 3 * column in the block + level
CANDIDATE_BLOCK_X = 1
CANDIDATE_VALUE = 2
CANDIDATE_SLOPE = 3                         # twice d/dx, d/dy, d/ds
CANDIDATE_CURVATURE = 6                     # four times xx, yy, ss, xy, xs, ys
CANDIDATE_STEP = 12
CANDIDATE_MAP_ROWS = 13                     # rows of one map, summed over the earlier octaves
CANDIDATE_WIDTH = 14
CANDIDATE_HEIGHT = 15

# A point. The first 6 words rank it, and the first 9 open its feature record.
POINT_CONTRAST = 0
POINT_OCTAVE = 1
POINT_Y = 2
POINT_X = 3
POINT_LEVEL = 4
POINT_ANGLE = 5
POINT_Y_OFFSET = 6
POINT_X_OFFSET = 7
POINT_SIGMA = 8
POINT_BUCKET = 9                            # 4 * (scale class + 1), or 0 for a rejected candidate
POINT_ADDRESS = 10                          # two words: its nearest gradient sample, from maps_address
POINT_SCALE = 12                            # (fitted level + 0.5) * 64
POINT_MAP_WIDTH = 13
POINT_MAP_HEIGHT = 14
POINT_RANK_WORDS = 6
POINT_PUBLIC_WORDS = 9

FEATURE_HEADER_WORDS = 12
FEATURE_WORDS = FEATURE_HEADER_WORDS + 64

# Points of one scale class share a window size.
MAX_SCALE = 320
CLASS_SHIFT = 3
CLASSES = (MAX_SCALE >> CLASS_SHIFT) + 1
.function sigma_of(scale) = BASE_SIGMA * pow(2, (scale / 64 - 0.5) / SCALES)

# An octave has four maps: the gradients of levels 1 to 3, then the next octave's level 0.
MAPS = 4
MAP_SPARE_ROWS = 9                          # beyond height / 2, for the rows that the levels lag each other by
ANGLE_MASK = 0xfe00
MAGNITUDE_MASK = 0x01ff
