# A point's window is the gradient samples around it, with Gaussian weights. Orientation and descriptors both sum over
# windows, one in each PE. All windows of a batch have the shape of its largest, and their weights make up for that.

.include "lists.s"

MAX_RADIUS = 17
MAX_SIDE = 2 * MAX_RADIUS + 1

# Local memory. Each of two buffers holds a batch's record and a chunk: some whole rows of its window.
.region this_point, 0
OUTPUT = RECORD_WORDS
COLUMN_WEIGHTS = OUTPUT + feature.WORDS + MAX_RADIUS    # of the middle sample
ROW_WEIGHTS = COLUMN_WEIGHTS + MAX_SIDE
HISTOGRAM = ROW_WEIGHTS + MAX_RADIUS + 1
HISTOGRAM_WORDS = 912
FIRST_BUFFER = HISTOGRAM + HISTOGRAM_WORDS
BUFFER_WORDS = (LOCAL_WORDS - FIRST_BUFFER) // 2
CHUNK_WORDS = BUFFER_WORDS - RECORD_WORDS

# A table of shapes opens with the size of one, and then has these bytes for each scale class from that of MIN_SCALE on.
SHAPE_RADIUS = 0
SHAPE_IS_SPARSE = 1                         # has only every other row, counted from the middle one
SHAPE_CHUNK_ROWS = 2                        # in a batch that walks all rows; in one that walks every other
SHAPE_HALF_WIDTHS = 4                       # of each row, from the middle one outward

# `reach` is in sigmas, and the disc's centre lies up to `slack` samples from the middle one along each axis. 0.4% covers
# the weights' rounding.
.function limit_of(reach, class) = 1.004 * reach / 2 * sigma_of(min(((class + 1) << CLASS_SHIFT) - 1, MAX_SCALE))
.function radius_of(reach, slack, class) = floor(limit_of(reach, class) + slack)

# The chunks of a window are about one size, so that summing one covers the arrival of the next.
.function chunk_rows(rows, width) = ceil(rows / ceil(rows / (CHUNK_WORDS // width)))

.macro window_shapes reach, slack, first_sparse_class
    most_rows = radius_of(reach, slack, CLASSES - 1) + 1
    .byte SHAPE_HALF_WIDTHS + most_rows
    .for class, MIN_SCALE >> CLASS_SHIFT, CLASSES
        limit = limit_of(reach, class)
        radius = radius_of(reach, slack, class)
        side = 2 * radius + 1
        .assert radius <= MAX_RADIUS, "the window is too wide"
        .byte radius, class >= first_sparse_class, chunk_rows(side, side), chunk_rows(radius | 1, side)
        .for j, 0, most_rows
            .byte floor(sqrt(max(0, limit * limit - pow(max(0, j - slack), 2))) + slack)
        .endfor
    .endfor
.endmacro

# Sigma grows geometrically with the scale, so the mirrored scale gives its inverse. That times this is x / sigma.
.function over_sigma(x) = round(65536 * x / (4096 * BASE_SIGMA * BASE_SIGMA * pow(2, 4 / SCALES)))
