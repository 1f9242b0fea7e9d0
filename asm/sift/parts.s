# Lays a strip out in the array. A strip is as many columns of an octave as the array holds, and is filtered as an image
# of its own. Where another strip adjoins, the columns that the false edge reaches are a margin, whose results are dropped.
#
# Much of a step's cost is the same for any width. So a narrow strip is cut into parts, which lie side by side and are
# walked together. Each level of a part also makes the rows above and below it that the later levels depend on.
#
#       the strip            PEs 0 to 31   PEs 32 to 63
#                                          +.........+     top = -LEAD_ROWS
#       +---------+          +---------+   +---------+     0
#       |    A    |          |    A    |   |    B    |
#       +---------+    ->    +---------+   +---------+     part_rows
#       |    B    |          +.........+
#       +---------+
#
# A part also stores a few rows of the maps that belong to the next one, with the same values.

.include "source_edges.s"
.include "candidates.s"

# A false edge spreads through the even columns of each level, then to the odd ones of the last, and to their extrema.
# The doubled image's filter reaches one column further to the right, and the last 1 covers that.
MARGIN = IMAGE_RADIUS + reach(1) + series(level, 2, LAST_LEVEL + 1, 2 * reach(across(level, 0))) + 2 + 1
.assert MARGIN % 2 == 0, "a strip must start at an even column"

MAX_PARTS = 8
MIN_PART_ROWS = LEAD_ROWS + edge_reach(PLAIN_IMAGE)     # so that only the first and the last part reach an edge
STEP_COST = 3                               # what a step costs at any width, in columns of a block
END_COST = 8                                # what the steps after the last row cost, in rows
LEAD_COST = 22                              # and those that only parts have

.data
.align 4
strip_after:        .word 0                 # the column after those whose results are kept
strip_margin_pes:   .word 0
output_address:     .word 0                 # of the last step's rows, in the first map
output_length:      .word 0
output_place:       .word 0                 # the first PE whose results are kept, in a transfer's upper half
to_later_maps:      .word 0                 # from there to those in the second
output_parts:       .word 0                 # 0 if the last step had no rows for the first map
later_output_parts: .word 0                 # the same for the others
output_part_bytes:  .word 0
.text

# The smallest even block from `size` on with which `pes` PEs reach the octave's right edge, or else the largest.
# A transfer starts with a whole block, so the left margin is whole blocks.
.macro fit_block size, margin_pes, is_enough, start, pes
    set size, size - 2
    do
        set size, size + 2
        set margin_pes, 0
        if start
            set margin_pes, (MARGIN + size - 1) // size
        end
        set is_enough, lw(octave_width) - start <= size * (pes - margin_pes)
    until is_enough or size == MAX_BLOCK
.endmacro

# Takes the number of parts that costs least, and with it `block` and `strip_height`.
.procedure choose_parts(scalar start)
    .scalar parts, size, least
    set parts, 1
    set size, 2
    set least, 0x7fffffff
    do
        .scalar pes, rows, margin_pes, is_enough
        set pes, PES
        set rows, 0
        if parts > 1
            set pes, PES // parts
            set rows, lw(octave_height) // parts & -2
        end
        fit_block size, margin_pes, is_enough, start, pes
        height = lw(octave_height) - (parts - 1) * rows
        cost = (height + END_COST + LEAD_COST * (parts > 1)) * (size + STEP_COST)
        if parts == 1 or is_enough and cost < least
            set least, cost
            set block, size
            sw height, strip_height
            sw parts, strip_parts
            sw pes, part_pes
            sw rows, part_rows
            sw margin_pes, strip_margin_pes
        end
        set parts, parts + 1
        is_too_wide = parts * (lw(octave_width) - start) > PES * MAX_BLOCK
    until is_too_wide or parts * MIN_PART_ROWS > lw(octave_height) or parts > MAX_PARTS
.endprocedure

# Each part seeks extrema from its row 1 on, down to the next part's row 0.
.macro open_parts part
    has_parts = lw(strip_parts) > 1
    sw lw(octave_height) - lw(strip_height), last_part_y
    sw max(lw(strip_height), lw(part_rows) + 2), walked_rows
    sw chore_tables + CHORE_BYTES * has_parts, strip_chores
    set top, of_kind(KIND_LEAD_TOP) * has_parts
    vmul strip_y, part, lw(part_rows)
    vslt.set.mul inner_rows, part, lw(strip_parts) - 1, lw(part_rows)
    vmov.eq inner_rows, lw(strip_height) - 2
.endmacro

# Starts the strip that keeps the columns from `start` on.
.procedure open_strip(scalar start)
    .scalar first_x, width, shift, after
    call choose_parts(start)
    full_width = lw(octave_width)
    pes = lw(part_pes)
    set first_x, start - lw(strip_margin_pes) * block
    set width, min(full_width - first_x, block * pes)
    last_pe = (width - 1) // block
    set padding, (last_pe + 1) * block - width

    # Padding takes time, so a later strip moves left until it ends with its last PE. It stores some samples again.
    set shift, padding & -2 & -(start > 0)
    set first_x, first_x - shift
    set width, width + shift
    set padding, padding - shift
    set after, first_x + width
    if after < full_width
        set after, after - MARGIN
    end

    .vector part, in_part, x
    vmul.h part, id, 65535 // pes + 1
    vmov acc, id
    vmac in_part, part, -pes
    vmul acc, in_part, block
    vmac slot_x, first_x - FIRST_SLOT, 1
    vslt strip_side, v0, in_part
    vcmp in_part, last_pe
    vsub.lt strip_side, strip_side, 1
    open_parts part
    call open_source(first_x, width)

    first_kept = start - shift
    vsub x, slot_x, first_kept - FIRST_SLOT
    vslt.u.mul inner_rows, x, after - first_kept, inner_rows

    inner = max(start, 1)
    sw inner, first_inner_x
    sw min(after, full_width - 1) - inner, inner_columns
    sw after, strip_after
    sw lw(octave_maps) + first_kept + ((top - BAND - gradient_lag(1)) >> 1) * lw(map_pitch), output_address
    sw lw(map_bytes) - MAP_LEAD * lw(map_pitch), to_later_maps
    sw (after - first_kept + 1) >> 1, output_length
    sw 0, output_parts
    sw 0, later_output_parts
    sw in_pe(lw(strip_margin_pes), 0), output_place
    sw (lw(part_rows) >> 1) * lw(map_pitch), output_part_bytes
    set ring_end, ring + block
    set pairs, block >> 1
    set pairs_end, ring + pairs
.endprocedure
