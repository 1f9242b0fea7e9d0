# Tests the listed pixels in full, and sends those that pass to the end of first_list, as in golden/extrema.cpp.
# A round takes one pixel in every PE, and costs about 140 cycles and 18 for each candidate.

.include "candidate.inc"
.include "extrema.s"

.data
.align 4
first_inner_x:      .word 0                 # the columns that the strip owns and that have a neighbour on each side
inner_columns:      .word 0

# The top 5 bits of a power of two times this number differ for every power.
DE_BRUIJN = 0x077cb531
pe_of_bit:                                  # in a transfer's upper half
    .for key, 0, 32
        .word series(bit, 0, 32, DE_BRUIJN * pow(2, bit) // pow(2, 27) % 32 == key ? bit : 0) << 16
    .endfor
.text

.scalar candidate_count
.vector slot_x                              # the octave's column of the block's column 0, less FIRST_SLOT

# The adder trees tell which PEs have a candidate: each sum is a mask for one group of 16.
.vector pe_group, pe_bit
MASK_WORDS = ceil(PES / 32)

.macro prepare_candidates
    .vector in_group
    set candidate_count, 0
    vsrl pe_group, id, 4
    vand in_group, id, 15
    vmov pe_bit, 0
    for.plain bit, 0, 16
        vcmp in_group, bit
        vmov.eq pe_bit, 1 << bit
    end
.endmacro

# Leaves G or L if the pixel is beyond the threshold and all 26 neighbours, and gathers its derivatives on the way.
.macro test_extremum at, centre, before, after, twist
    .function along(axis) = axis == 0 ? 1 : axis == 1 ? ROW : PLANE
    .vector bound, nudged
    threshold = lw(candidate_threshold)
    vmov centre, at
    vmin bound, centre, threshold
    vmax bound, bound, -threshold
    vmin nudged, centre, 1
    vmov acc, centre
    vmax.mac nudged, nudged, -1, 1

    vpassb.set before(0), centre, [at - along(0)]
    .for axis, 1, 3
        vpassb.ands before(axis), centre, [at - along(axis)]
    .endfor
    .for axis, 0, 3
        vpassb.ands after(axis), nudged, [at + along(axis)]
    .endfor
    .for pair, 0, 3
        fine = along(pair // 2)
        coarse = along(min(pair + 1, 2))
        vpassb.ands acc, centre, [at - coarse - fine]
        vpassb.ands.mac acc, centre, [at - coarse + fine], -1
        vpassb.ands.mac acc, nudged, [at + coarse - fine], -1
        vpassb.ands.mac.s twist(pair), nudged, [at + coarse + fine], 1
    .endfor
    .for corner, 0, 4
        diagonal = (corner % 2 * 2 - 1) + (corner // 2 * 2 - 1) * ROW
        ands centre, [at - PLANE + diagonal]
        ands nudged, [at + PLANE + diagonal]
    .endfor
    ands centre, bound
.endmacro

.macro take_curvature result, centre, before, after
    vmul acc, centre, -8
    vadd.mac.s result, after, before, 4
.endmacro

# The pixel's column, row and level in the octave.
.macro decode_place x, y, level, place
    LEVEL_ROWS = (tested_offset(SCALES - 1, 0) - tested_offset(SCALES, 0)) / ROW
    .for each, 1, SCALES + 1
        .for row, 0, BAND
            rows = (tested_offset(each, row) - tested_offset(SCALES, 0)) / ROW
            .assert rows // LEVEL_ROWS == SCALES - each, "the row does not tell the level"
        .endfor
    .endfor
    .vector offset, rows, levels_down
    vand offset, place, LOCAL_WORDS - 1
    vsub.mul.h rows, offset, FIRST_SLOT, ceil(65536 / ROW)
    vmul.h levels_down, rows, ceil(65536 / LEVEL_ROWS)
    vadd acc, offset, slot_x
    vmac x, rows, -ROW
    vadd acc, rows, top - extremum_lag(SCALES)
    vmac y, levels_down, -PLANE_ROWS
    vsub.mul level, levels_down, SCALES, -1
.endmacro

# Negative for a pixel that refinement would drop as an edge. Most extrema of a photograph lie on edges.
.macro test_edge margin, xx, yy, xy
    .vector mean, minus_mean, scaled_mean
    vadd.mul.r.h mean, xx, yy, 32768
    vadd.mul.h.s minus_mean, xx, yy, -32768
    vmax.mul.h scaled_mean, mean, minus_mean, lw(edge_threshold)
    vmul acc, xx, yy
    vsub.mac acc, v0, xy, xy
    vmin.mac.s margin, mean, minus_mean, scaled_mean
.endmacro

# Moves `source` on by 32 PEs, and queues the records of those that their mask names.
.macro send_masked_records cursor, source, de_bruijn
    .scalar mask, upper_half
    pop mask
    pop upper_half
    set source, source + in_pe(32, 0)
    set mask, mask | upper_half << 16
    while mask
        .scalar key
        lowest = mask & -mask
        srl key, lowest * de_bruijn, 27
        set mask, mask ^ lowest
        dmastore cursor, source + lw(pe_of_bit + 4 * key)
        set cursor, cursor + 2 * RECORD_WORDS
    end
.endmacro

# Queues the records at `record` of the PEs that the next results name, or only counts them if the list is full.
.macro send_records record
    .scalar found, cursor, source, de_bruijn
    set de_bruijn, DE_BRUIJN
    pop found
    set cursor, lw(first_list) + (candidate_count << log2(2 * RECORD_WORDS))
    set candidate_count, candidate_count + found
    set source, (record & (LOCAL_WORDS - 1)) - in_pe(32, 0)
    dmaset LENGTH, RECORD_WORDS
    dmaset RUN, 0
    dmaset ROWS, candidate_count <= lw(list_capacity)
    dmawait 0
    .if MASK_WORDS <= 2
        .for word, 0, MASK_WORDS
            send_masked_records cursor, source, de_bruijn
        .endfor
    .else
        repeat MASK_WORDS
            send_masked_records cursor, source, de_bruijn
        end
    .endif
.endmacro

# Also waits for all transfers that were queued before.
.macro record_candidates hits
    .scalar has_more, turn
    set turn, 0
    do
        .vector place, centre, before(3), after(3), twist(3), curvature(2), x, y, level
        .vector verdict, margin, inner_x, inner_y, bit
        record = ring + turn + RECORDS
        .function field(word) = [record + in_records + word]

        locate_pixel place, hits
        vmov hits, slot_at(hits)
        vmov.u sum, hits
        decode_place x, y, level, place
        vsub inner_x, x, lw(first_inner_x)
        vsub inner_y, y, 1
        test_extremum pixel_at(place), centre, before, after, twist
        vsel.eq verdict, v0, -1
        .for axis, 0, 2
            take_curvature curvature(axis), centre, before(axis), after(axis)
        .endfor
        test_edge margin, curvature(0), curvature(1), twist(0)

        smdslgt verdict, 0
        ands.u inner_x, lw(inner_columns)
        ands.u inner_y, octave_height - 2
        ands.u margin, 32768
        vmov.lt sum, 1
        vsel.lt bit, pe_bit, 0
        .for group, 0, 2 * MASK_WORDS
            vcmp pe_group, group
            vmov.eq.u sum, bit
        .endfor

        .barrier                            # keeps the record behind the sums, where it fills the wait for them
        vmov field(CANDIDATE_CURVATURE), curvature(0)
        vmov field(CANDIDATE_CURVATURE + 1), curvature(1)
        take_curvature field(CANDIDATE_CURVATURE + 2), centre, before(2), after(2)
        .for axis, 0, 3
            vsub.s field(CANDIDATE_SLOPE + axis), after(axis), before(axis)
            vmov field(CANDIDATE_CURVATURE + 3 + axis), twist(axis)
        .endfor
        vmov field(CANDIDATE_VALUE), centre
        vmov field(CANDIDATE_X), x
        vmov field(CANDIDATE_Y), y
        vadd field(CANDIDATE_PLANE), level, lw(octave_planes)
        vmov field(CANDIDATE_MAP_ROWS), lw(earlier_map_rows)
        vmov field(CANDIDATE_WIDTH), lw(octave_width)
        vmov field(CANDIDATE_HEIGHT), octave_height
        pop has_more
        send_records record
        set turn, turn ^ RECORD_WORDS
    until not has_more
.endmacro
