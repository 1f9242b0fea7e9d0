# A point's window is the gradient samples around it, with Gaussian weights. Orientation and descriptors both sum over
# windows, one in each PE. All windows of a batch have the shape of its largest, and their weights make up for that.

.include "lists.s"

MAX_RADIUS = 21
MAX_SIDE = 2 * MAX_RADIUS + 1

# Local memory. Each of two buffers holds a batch's record and a chunk: some whole rows of its window.
.region this_point, 0
OUTPUT = RECORD_WORDS
COLUMN_WEIGHTS = OUTPUT + feature.WORDS + MAX_RADIUS    # of the middle sample
ODD_ROW_WEIGHTS = COLUMN_WEIGHTS + MAX_SIDE + 1         # what descriptors use in their place in the odd rows
ROW_WEIGHTS = ODD_ROW_WEIGHTS + MAX_SIDE + 1
HISTOGRAM = ROW_WEIGHTS + MAX_RADIUS + 1
HISTOGRAM_WORDS = 912
FIRST_BUFFER = HISTOGRAM + HISTOGRAM_WORDS
BUFFER_WORDS = (LOCAL_WORDS - FIRST_BUFFER) // 2
CHUNK_WORDS = BUFFER_WORDS - RECORD_WORDS

# A table of shapes has these bytes for each scale class.
SHAPE_RADIUS = 0
SHAPE_CHUNK_ROWS = 1
SHAPE_HALF_WIDTHS = 2                       # of each row, from the middle one outward
SHAPE_BYTES = SHAPE_HALF_WIDTHS + MAX_RADIUS + 1

# `reach` is in sigmas. A point lies up to half a sample from the middle, and 0.8% covers the weights' rounding.
.macro window_shapes reach
    .for class, 0, CLASSES
        limit = 1.008 * reach / 2 * sigma_of(min(((class + 1) << CLASS_SHIFT) - 1, MAX_SCALE))
        radius = floor(limit + 0.5)
        side = 2 * radius + 1
        .assert radius <= MAX_RADIUS, "the window is too wide"
        .byte radius, ceil(side / ceil(side / (CHUNK_WORDS // side)))
        .for j, 0, MAX_RADIUS + 1
            .byte floor(sqrt(max(0, limit * limit - pow(max(0, j - 0.5), 2))) + 0.5)
        .endfor
    .endfor
.endmacro

# Sigma grows geometrically with the scale, so the mirrored scale gives its inverse. That times this is x / sigma.
.function over_sigma(x) = round(65536 * x / (4096 * BASE_SIGMA * BASE_SIGMA * pow(2, 4 / SCALES)))
