# What the walk over windows (window.s, window_fetch.s) shares with the stages that use it.

.include "lists.s"

MAX_RADIUS = 21
WEIGHT_LEAD = 3                             # words before the weights that filling the pipeline writes
WEIGHT_WORDS = WEIGHT_LEAD + 2 * MAX_RADIUS + 1

# Local memory. Two buffers each hold a batch's record and a chunk: some whole rows of its window.
COLUMN_WEIGHTS = WORKSPACE + WEIGHT_LEAD + MAX_RADIUS   # of the middle sample
ROW_WEIGHTS = COLUMN_WEIGHTS + WEIGHT_WORDS
HISTOGRAM = WORKSPACE + 2 * WEIGHT_WORDS
HISTOGRAM_WORDS = 912
FIRST_BUFFER = HISTOGRAM + HISTOGRAM_WORDS
BUFFER_WORDS = (LOCAL_WORDS - FIRST_BUFFER) // 2
CHUNK_WORDS = BUFFER_WORDS - RECORD_WORDS

# A stage describes itself with these words.
WINDOW_OPEN = 0                             # called for each batch, with the point at RECORD
WINDOW_ROW = 4                              # called for each row, and for one more sample to empty a pipeline
WINDOW_CLOSE = 8                            # called after the last row; waits for all transfers before its own
WINDOW_SHAPES = 12
WINDOW_STEPS = 16                           # steps_factor(the Gaussian's deviation in sigmas)

# Sigma grows geometrically with the scale, so the mirrored scale gives its inverse.
.function over_sigma(x) = round(65536 * x / (4096 * BASE_SIGMA * BASE_SIGMA * pow(2, 4 / SCALES)))
# A sample is two pixels wide.
.function steps_factor(spread) = over_sigma(256 * 2 * STEPS_PER_DEVIATION / spread)

# For each scale class: the radius, the rows in a chunk, and the half width of each row from the middle one outward.
# `reach` is in sigmas. A point lies up to half a sample from the middle, and 1.5% covers the weights' rounding.
SHAPE_BYTES = 2 + MAX_RADIUS + 1
.macro window_shapes reach, is_round
    .for class, 0, CLASSES
        limit = 1.015 * reach / 2 * sigma_of(min(((class + 1) << CLASS_SHIFT) - 1, MAX_SCALE))
        radius = floor(limit + 0.5)
        side = 2 * radius + 1
        .assert radius <= MAX_RADIUS, "the window is too wide"
        .byte radius, ceil(side / ceil(side / (CHUNK_WORDS // side)))
        .for j, 0, MAX_RADIUS + 1
            .byte is_round ? floor(sqrt(max(0, limit * limit - pow(max(0, j - 0.5), 2))) + 0.5) : radius
        .endfor
    .endfor
.endmacro

# For a stage's routines. They may change all other PE registers, $s1, $s2, $s5, $t0..$t7, $t9 and $a0..$a3.
inverse_sigma = v12                         # these four are only for WINDOW_OPEN
peak_weight = v13                           # but keep this one
x_fraction = v16                            # from the middle sample to the point, / 65536
y_fraction = v17
row_weight = v14
sample_pointer = $s1                        # to the row's first sample
weight_pointer = $s2                        # to its column weight
row_number = $s3                            # from the middle
row_half_width = $v0
row_samples = $v1
