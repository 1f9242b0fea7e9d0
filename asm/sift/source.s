# Brings the source of level 0 into the ring: the image's rows, or the halved level 3 of the octave before.

.include "ring.inc"

PLAIN_IMAGE = 0
DOUBLED_IMAGE = 1
HALVED_LEVEL = 2

.data
.align 4
source_kind:        .word 0
source_address:     .word 0
source_stride:      .word 0
source_height:      .word 0

# For the strip in work
source_columns:     .word 0                 # the address of its part of row 0
source_length:      .word 0
source_run:         .word 0
source_rows:        .word 0                 # in each step
source_row_step:    .word 0
source_place:       .word 0                 # of the next step's rows, from the ring's base
source_next_row:    .word 0
.text

.macro load_source address, place, is_halved
    if is_halved
        dmaload address, place
    else
        dmaload.b address, place
    end
.endmacro

# Queues rows one by one. Those above the first and below the last repeat them.
.procedure request_edge_rows(scalar first, count, place)
    dmaset ROWS, 1
    for row, first, first + count
        address = lw(source_columns) + max(0, min(row, lw(source_height) - 1)) * lw(source_stride)
        load_source address, place & (LOCAL_WORDS - 1), lw(source_kind) == HALVED_LEVEL
        set place, place + lw(source_row_step)
    end
.endprocedure

# Queues the rows of the next step.
.macro request_source_rows
    .scalar is_inside
    first = lw(source_next_row)
    rows = lw(source_rows)
    stride = lw(source_stride)
    address = lw(source_columns) + first * stride
    place = (ring + lw(source_place)) & (LOCAL_WORDS - 1)
    rectangle lw(source_length), rows, stride
    dmaset RUN, lw(source_run)
    dmaset ROW_STEP, lw(source_row_step)
    sw first + rows, source_next_row
    sltu is_inside, first, lw(source_height) - rows + 1
    is_halved = lw(source_kind) == HALVED_LEVEL
    if is_inside
        load_source address, place, is_halved
    elif top + BAND < octave_height
        call request_edge_rows(first, rows, place)
    end
.endmacro

# A step takes `rows` new rows, which arrive at `place`. Those of the first step start at row `lead`, and it
# also needs `earlier` rows before row 0.
.macro describe_source rows, earlier, lead, place
    sw rows, source_rows
    sw STEP_WORDS / rows, source_row_step
    sw place + STEP_WORDS, source_place
    set first_row, -earlier
    set next_row, lead + rows
    set first_place, place - (earlier + lead) * STEP_WORDS / rows
.endmacro

# Starts the ring for a strip of `width` columns from `first_x` on, and waits for the rows of its first step.
.procedure open_source(scalar first_x, width)
    .scalar first_row, next_row, first_place
    kind = lw(source_kind)
    if kind == DOUBLED_IMAGE
        describe_source BAND / 2, reach(ON_PIXEL), reach(HALFWAY), source_offset(0)
    elif kind == PLAIN_IMAGE
        describe_source BAND, IMAGE_RADIUS, IMAGE_RADIUS, source_offset(0)
    else
        describe_source BAND, 0, 0, level_offset(0, 0)
    end
    halves = kind & DOUBLED_IMAGE
    length = (width + halves) >> halves
    run = block >> halves
    sw lw(source_address) + (first_x >> halves << (kind >> 1)), source_columns
    sw length, source_length
    sw run, source_run
    sw next_row, source_next_row

    dmaset LENGTH, length
    deal run, 0, 0
    call request_edge_rows(first_row, next_row - first_row, first_place)
    set ring, 0
    set top, 0
    dmawait 0
.endprocedure
