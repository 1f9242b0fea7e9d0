# Brings the source of level 0 into the ring: the image's rows, or the halved level 3 of the octave before.
# A transfer takes one row of each of the strip's parts.

.include "ring.inc"

# The kinds of source. As a shift, bit 0 halves its rows and columns, and bit 1 doubles its bytes.
PLAIN_IMAGE = 0
DOUBLED_IMAGE = 1
HALVED_LEVEL = 2
NO_SOURCE = -1

.data
.align 4
source_kind:        .word 0
source_address:     .word 0
source_stride:      .word 0

# For the strip in work.
source_length:      .word 0
source_part_bytes:  .word 0                 # from one part to the next

# What the steps request: the rows of all parts but those that source_edges.s looks after.
served_address:     .word 0                 # of the first one's first new row, at `top` 0
served_pe:          .word 0                 # in a transfer's upper half
image_parts:        .word 0
halved_parts:       .word 0                 # the same, or 0 if the source is the image
.text

# A step takes this many new rows, which arrive at this offset and run this far ahead of level 0.
.function source_rows(kind) = kind == NO_SOURCE ? 0 : kind == DOUBLED_IMAGE ? BAND / 2 : BAND
.function image_place(kind) = kind == PLAIN_IMAGE ? image_offset(0) : undoubled_offset(0)
.function source_place(kind) = kind == HALVED_LEVEL ? level_offset(0, 0) : image_place(kind)
.function source_lead(kind) = kind == HALVED_LEVEL ? 0 : kind == PLAIN_IMAGE ? IMAGE_RADIUS : reach(HALFWAY)

.macro shape_source_rows parts, run
    rectangle lw(source_length), parts, lw(source_part_bytes)
    dmaset RUN, run
.endmacro

# The `addresses` of the next step's rows. It changes nothing else, so it can fill a loop's idle scalar slots.
.macro find_source_rows kind
    stride = lw(source_stride)
    set addresses(0), lw(served_address) + (kind == DOUBLED_IMAGE ? top >> 1 : top) * stride
    .for row, 1, BAND
        set addresses(row), addresses(row - 1) + stride
    .endfor
.endmacro

.macro start_request place, kind
    set place, ring + lw(served_pe)
    shape_source_rows lw(kind == HALVED_LEVEL ? halved_parts : image_parts), kind == DOUBLED_IMAGE ? pairs : block
.endmacro

# Requests one of those `addresses`.
.macro request_row place, kind, row
    offset = source_place(kind) + STEP_WORDS + row * STEP_WORDS / source_rows(kind)
    .if kind == HALVED_LEVEL
        dmaload addresses(row), place + offset
    .else
        dmaload.b addresses(row), place + offset
    .endif
.endmacro
