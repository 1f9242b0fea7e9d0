# Requests the rows that the steps do not: the first ones of each part, and the last ones of the source.

.include "source.s"

# A step that starts this near the last row would request a row beyond it. Beyond a level lie the map's spare rows,
# which levels.s replaces.
.function edge_reach(kind) = kind == HALVED_LEVEL ? BAND : 2 * BAND + IMAGE_RADIUS

# The first step also reads rows before its new ones. A level needs no filter, so in the lead it skips the steps that
# would only bring rows for level 1.
.function older_rows(kind) = kind == DOUBLED_IMAGE ? reach(HALFWAY) + reach(ON_PIXEL) : 2 * source_lead(kind)
.function skipped_rows(kind) = kind == HALVED_LEVEL ? 2 * reach(1) : 0

# Each kind has these in a table. A strip with parts starts at KIND_LEAD_TOP.
KIND_PLACE = 0
KIND_LEAD = 2
KIND_EDGE_REACH = 4
KIND_OLDER_ROWS = 6
KIND_OLDER_LEAD_ROWS = 8
KIND_LEAD_TOP = 10
KIND_BYTES = 16                             # a power of two saves a multiplication

.data
.align 4
source_corner:      .word 0                 # the address of the strip's first column, in row 0
source_last_row:    .word 0
source_kinds:
    .for kind, 0, HALVED_LEVEL + 1
        .half source_place(kind), source_lead(kind), edge_reach(kind), older_rows(kind)
        .half older_rows(kind) + skipped_rows(kind), BAND * ceil(skipped_rows(kind) / BAND) - LEAD_ROWS, 0, 0
    .endfor
.text
.function of_kind(field) = lh(lw(source_kind) * KIND_BYTES + (source_kinds + field))

# Requests rows for `parts` parts from the number `part` on. They count from this step's first new one. Beyond an
# edge of the source, the row at that edge repeats.
.procedure request_edge_rows(scalar part, parts, first, after)
    .scalar place, address
    halves = lw(source_kind) & DOUBLED_IMAGE
    row_step = ROW << halves
    stride = lw(source_stride)
    last_row = lw(source_last_row)
    y = ((part * lw(part_rows) + top) >> halves) + of_kind(KIND_LEAD)
    shape_source_rows parts, block >> halves
    set place, in_pe(part * lw(part_pes), (ring + of_kind(KIND_PLACE) + first * row_step) & (LOCAL_WORDS - 1))
    set address, lw(source_corner) + min(max(y + first, 0), last_row) * stride
    for row, y + first, y + after
        .scalar goes_on
        if lw(source_kind) == HALVED_LEVEL
            dmaload address, place
        else
            dmaload.b address, place
        end
        sltu goes_on, row, last_row
        set address, address + (stride & -goes_on)
        set place, place + row_step
    end
.endprocedure

.macro start_first_part new_rows
    call request_edge_rows(0, 1, -of_kind(KIND_OLDER_ROWS), new_rows)
.endmacro

# Looks after the parts at the source's edges, and leaves the others to the steps until `top` reaches `change`.
# The first part has no rows above row 0, so it starts there. The last one gets its last rows step by step.
.procedure serve_parts -> scalar change
    .scalar skipped, served                 # parts
    rows = BAND >> (lw(source_kind) & DOUBLED_IMAGE)
    set served, lw(strip_parts)
    set skipped, 0
    set change, lw(strip_height) - of_kind(KIND_EDGE_REACH)
    if top < 0
        set skipped, 1
        set served, served - 1
        set change, 0
    elif top == 0 and served > 1
        start_first_part rows
    end
    if top <= 0
        dmawait 0
    end
    if top >= change
        set served, served - 1
        set change, top + BAND
        if change < lw(strip_height)
            call request_edge_rows(served, 1, rows, 2 * rows)
        elif top >= lw(strip_height) or lw(source_kind) == HALVED_LEVEL
            set change, 0x7fffffff
        end
    end
    sw served, image_parts
    sw served * (lw(source_kind) == HALVED_LEVEL), halved_parts
    sw in_pe(skipped * lw(part_pes), 0), served_pe
    corner = lw(source_corner) + skipped * lw(source_part_bytes)
    sw corner + (of_kind(KIND_LEAD) + rows) * lw(source_stride), served_address
.endprocedure

# Starts the ring for a strip of `width` columns from `first_x` on, and requests the rows of its first step.
.procedure open_source(scalar first_x, width)
    kind = lw(source_kind)
    halves = kind & DOUBLED_IMAGE
    sw lw(source_address) + (first_x >> halves << (kind >> 1)), source_corner
    sw (width + halves) >> halves, source_length
    sw (lw(part_rows) >> halves) * lw(source_stride), source_part_bytes
    sw (lw(octave_height) - 1) >> halves, source_last_row
    deal 0, 0, lw(part_pes)                 # for all transfers of the walk, but for RUN
    set ring, 0
    if top < 0
        call request_edge_rows(1, lw(strip_parts) - 1, -of_kind(KIND_OLDER_LEAD_ROWS), BAND >> halves)
    else
        start_first_part BAND >> halves
    end
.endprocedure
