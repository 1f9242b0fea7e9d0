# Tests the listed pixels in full, and writes a record for each that passes, as in golden/extrema.cpp.
# A round takes one pixel in every PE, and costs about 95 cycles.

.include "candidate.inc"
.include "extrema.s"

.data
.align 4
first_inner_x:      .word 0                 # the columns that the strip owns and that have a neighbour on each side
inner_columns:      .word 0
.text

.vector slot_x                              # the octave's column of the block's column 0, less FIRST_SLOT

.function along(axis) = axis == 0 ? 1 : axis == 1 ? ROW : PLANE

# The full test leaves G or L if the pixel is beyond the threshold and all 26 neighbours. Its parts also gather the
# derivatives. Neighbours that come after the pixel are compared with `nudged`.
.macro test_axis at, centre, nudged, before, after, axis
    .if axis == 0
        vpassb.set before(axis), centre, [at - along(axis)]
    .else
        vpassb.ands before(axis), centre, [at - along(axis)]
    .endif
    vpassb.ands after(axis), nudged, [at + along(axis)]
.endmacro

.macro test_diagonals at, centre, nudged, twist, fine, coarse
    vpassb.ands acc, centre, [at - coarse - fine]
    vpassb.ands.mac acc, centre, [at - coarse + fine], -1
    vpassb.ands.mac acc, nudged, [at + coarse - fine], -1
    vpassb.ands.mac.s twist, nudged, [at + coarse + fine], 1
.endmacro

.macro test_corners at, centre, nudged
    .for corner, 0, 4
        diagonal = (corner % 2 * 2 - 1) + (corner // 2 * 2 - 1) * ROW
        ands centre, [at - PLANE + diagonal]
        ands nudged, [at + PLANE + diagonal]
    .endfor
.endmacro

.macro take_curvature result, centre, before, after
    vmul acc, centre, -8
    vadd.mac.s result, after, before, 4
.endmacro

LEVEL_ROWS = (tested_offset(SCALES - 1, 0) - tested_offset(SCALES, 0)) / ROW
.for level, 1, SCALES + 1
    .for row, 0, BAND
        rows = (tested_offset(level, row) - tested_offset(SCALES, 0)) / ROW
        .assert rows // LEVEL_ROWS == SCALES - level, "the row does not tell the level"
    .endfor
.endfor

# Takes the first pixel off the list. `inner_x` is its column, from the first that may have a candidate. It lies so many
# `rows` of the ring above the last level's band, and so many `levels_down` from that level.
.macro take_hit hits
    .vector offset
    locate_pixel place, hits
    vmov hits, slot_at(hits)
    vmov centre, pixel_at(place)
    vslt.mul acc, v0, pixel_at(place), 65536
    vmac.h nudged, pixel_at(place), 65537   # one further from zero, as a negative one is rounded down

    vand offset, place, LOCAL_WORDS - 1
    vsub.mul.h rows, offset, FIRST_SLOT, ceil(65536 / ROW)
    vsub acc, slot_x, lw(first_inner_x)
    vmac acc, offset, 1
    vmac inner_x, rows, -ROW
    vmul.h levels_down, rows, ceil(65536 / LEVEL_ROWS)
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

# Tests the pixel that has been taken, asks which PEs have a candidate, and writes the record while the sums are made.
.macro test_hit record
    .vector before(3), after(3), twist(3), curvature(2), margin, bound, inner_y, bit
    .function field(word) = [record + word]
    at = pixel_at(place)
    vadd acc, rows, top - (extremum_lag(SCALES) + 1)
    vmac inner_y, levels_down, -PLANE_ROWS

    # The pixel's own level comes first, so that the other two fill the waits of the test for an edge.
    .for axis, 0, 2
        test_axis at, centre, nudged, before, after, axis
    .endfor
    test_diagonals at, centre, nudged, twist(0), 1, ROW
    .for axis, 0, 2
        take_curvature curvature(axis), centre, before(axis), after(axis)
    .endfor
    test_edge margin, curvature(0), curvature(1), twist(0)
    vslt.u.mul bit, inner_x, lw(inner_columns), pe_bit
    vslt.u.mul bit, inner_y, inner_rows, bit
    vsub.ands.mul bound, nudged, centre, lw(candidate_threshold)    # with the sign of the pixel
    test_axis at, centre, nudged, before, after, 2
    test_diagonals at, centre, nudged, twist(1), 1, PLANE
    test_diagonals at, centre, nudged, twist(2), ROW, PLANE
    test_corners at, centre, nudged
    ands centre, bound

    vslt.u.mul bit, margin, 32768, bit
    ask_for_parcels bit

    .barrier                                # keeps the record behind the sums
    vmov field(CANDIDATE_CURVATURE), curvature(0)
    vmov field(CANDIDATE_CURVATURE + 1), curvature(1)
    take_curvature field(CANDIDATE_CURVATURE + 2), centre, before(2), after(2)
    .for axis, 0, 3
        vsub.s field(CANDIDATE_SLOPE + axis), after(axis), before(axis)
        vmov field(CANDIDATE_CURVATURE + 3 + axis), twist(axis)
    .endfor
    vmov field(CANDIDATE_VALUE), centre
    vadd field(CANDIDATE_X), inner_x, lw(first_inner_x)
    vadd acc, strip_y, 1
    vmac field(CANDIDATE_Y), inner_y, 1
    vsub.mul field(CANDIDATE_PLANE), levels_down, lw(octave_planes) + SCALES, -1
.endmacro

# The next pixel is taken while the sums are made.
.macro run_round has_more, parcel, hits, base, offset
    vmov.u sum, hits
    test_hit [base + in_records + offset]
    take_hit hits
    pop has_more
    receive_parcels parcel, base + offset
.endmacro

# Nine in ten candidates are of the first round, which leaves them waiting. It has idle scalar slots for close_step, a
# macro that the caller defines.
.macro record_candidates hits
    .vector place, centre, nudged, inner_x, rows, levels_down
    .scalar has_more
    close_step
    take_hit hits
    run_round has_more, waiting, hits, ring, WAITING_RECORD

    # A record must stay while it is sent, so the next round then takes the spare place. That lasts only for this step.
    .scalar record
    set record, ring + LATER_RECORD
    while has_more
        .scalar parcel(PARCEL)
        .barrier                            # the last round has written its record into the ring
        run_round has_more, parcel, hits, record, 0
        .if PARCELS > 1
            dmawait 0                       # for the other parcels
        .endif
        if parcel(UNSENT)
            call send_records(parcel, record)
            set record, record + (SPARE_RECORD - LATER_RECORD)
            if.rare record != ring + SPARE_RECORD
                dmawait 0
                set record, ring + LATER_RECORD
            end
        end
    end
.endmacro
