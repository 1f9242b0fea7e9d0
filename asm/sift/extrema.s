# Finds the pixels of a band that may be extrema, in two passes. candidates.s then tests them in full.
#
# About one pixel in 40 is beyond its four nearest neighbours. Each PE chains those of its own into a list. Then all PEs
# walk their lists together, each at its own address, and chain again those that are beyond 10 more neighbours.
#
# golden/extrema.cpp tests each pixel against all 26. The passes test some of those, and never more strictly, so they
# drop no pixel that it keeps. A digit is the first pass that looks at that neighbour:
#
#      finer       same level     coarser
#      3 2 3         2 1 2         3 3 3
#      2 3 2         1 . 1         2 3 2          pass 2 also tests the threshold, and pass 3 everything
#      3 2 3         2 1 2         3 3 3
#
# Of equal neighbours the first wins, so a pixel must pass a later one that is equal. Both passes therefore compare a
# nudged value: one that is slightly further from zero if it is beyond the threshold.

.include "gradients.s"
.include "sending.s"

# A link names a pixel. Its low 11 bits are the offset of the pixel's slot, which holds the rest of the list. Its top 5
# bits are the rows by which the pixel's own offset from ZERO_WORD is larger. The empty list is 0.
.function slot_of(level, row) = FIRST_SLOT + ((SCALES - level) * BAND + row) * ROW
.function rows_apart(level) = (tested_offset(level, 0) - ZERO_WORD - slot_of(level, 0)) / ROW
.function link_of(level, row) = slot_of(level, row) + rows_apart(level) * LOCAL_WORDS

# One product adds those rows to the link. Its factor is 1 short, which makes up for what the slot's bits add.
LINK_FACTOR = 65536 + 65536 / LOCAL_WORDS * ROW - 1
.function excess_of(level, k) = ((link_of(level, 0) + k) * LINK_FACTOR >> 16) - slot_of(level, 0) - k
.for level, 1, SCALES + 1
    .for k, 0, (BAND - 1) * ROW + MAX_BLOCK
        .assert excess_of(level, k) % LOCAL_WORDS == rows_apart(level) * ROW, "a link cannot name every pixel"
    .endfor
.endfor

.function slot_at(link) = [ring + in_lists + link]
.function pixel_at(place) = [ring + in_planes + ZERO_WORD + place]

.macro locate_pixel place, link
    vmul.u.h place, link, LINK_FACTOR
.endmacro

.scalar nudge, nudge_excess                 # / 65536: 1 + the excess, and 0.5 / threshold or a little more

.macro prepare_extrema
    set nudge_excess, 32768 // (lw(candidate_threshold) + 1) + 1
    set nudge, 65536 + nudge_excess
.endmacro

# The end of a row of gradients, of which the next PE needs the last column.
.function last_of_gradient_row(n) = [ring_end + gradient_row(1 + n // 2, n % 2) - 1]

# Gives row `n` of the planes' new ones its neighbours' nearest columns. They must come in their order.
.macro exchange_difference_row n
    .function start_of(k) = [ring + plane_row(k // BAND, k % BAND)]
    .function end_of(k) = [ring_end + plane_row(k // BAND, k % BAND)]
    .if n == 0
        route [end_of(0) - 1]
    .endif
    vmov [start_of(n) - 1], left    || route start_of(n)
    vmov end_of(n), right           || route n + 1 < PLANES * BAND ? [end_of(n + 1) - 1] : last_of_gradient_row(0)
.endmacro

# Follows those.
.macro exchange_gradient_rows
    .for n, 0, 2 * SCALES
        following = last_of_gradient_row(min(n + 1, 2 * SCALES - 1))
        vmov [ring + gradient_row(1 + n // 2, n % 2) - 1], left || route following
    .endfor
.endmacro

# Lists the pixels of column `k` of scan_level's pair. It leaves the next column's nudged values in `beside`.
.macro scan_column level, list, k, centre, beside
    .for row, 0, BAND
        here = [column + tested_row(level, row) + k]
        following_slot = [column + in_lists + slot_of(level, (row + 1) % BAND) + k + (row + 1) // BAND]
        smdslgt centre(row), k == 0 ? [here - 1] : beside(row)
        vpassb.ands.mul.r.h beside(row), centre(row), [here + 1], nudge
        ands centre(row), row == 0 ? [here - ROW] : centre(row - 1)
        ands centre(row), [here + ROW]
        vsel.eq list:following_slot, list, x + ((link_of(level, row) + k + 32768) % 65536 - 32768)
    .endfor
.endmacro

# The first pass over one level, at 5 cycles a pixel. The level's gradients are in the same loop, since each fills the
# other's waits. So are the even pixels of the level that starts the next octave.
.macro scan_level level, list, kept
    .vector even(BAND), odd(BAND)           # nudged: the pair of columns in work
    .scalar column, sample, x
    set column, ring
    set sample, ring
    set x, 0
    .for row, 0, BAND
        vmul.r.h even(row), [ring + tested_row(level, row)], nudge
    .endfor
    vand list:[ring + in_lists + slot_of(level, 0)], list, kept

    repeat.plain pairs, 1
        scan_column level, list, 0, even, odd
        take_gradients level, column, sample
        scan_column level, list, 1, odd, even
        set column, column + 2
        set sample, sample + 1
        set x, x + 2
    end
.endmacro

# From this step on, a level's band has a row that may have a candidate.
.function first_tested_top(level) = extremum_lag(level) + 2 - BAND

# Whether a level has a row of gradients or of extrema in this step. The mask `kept` is 0 while the rows that it
# tests are still above the strip.
.macro plan_scans is_scanned, kept
    rows = lw(walked_rows)
    .for level, 1, SCALES + 1
        first = gradient_lag(level) + 2 - BAND
        sltu is_scanned(level - 1), top - first, rows + (extremum_lag(level) - 1 - first)
        .if level > 1
            set kept(level - 1), (top < first_tested_top(level)) - 1
        .endif
    .endfor
.endmacro

# The coarsest level comes first, as it is the last to reach the strip: what it lists until then can be dropped whole.
.macro scan_levels list, is_inner, is_scanned, kept
    vmov list:slot_at(0), 0
    vmov pixel_at(0), 0
    vmin.mul is_inner, inner_rows, 1, -1    # a mask, which is 0 in a margin
    .for coarser, 0, SCALES
        level = SCALES - coarser
        if is_scanned(level - 1)
            scan_level level, list, coarser == 0 ? 0 : kept(level)
        end
    .endfor
.endmacro

# Leaves G or L if the pixel passes the neighbours that are marked 2. In photographs, any other would take longer here
# than it saves in pass 3. `strength` is 0 unless the pixel may be beyond the threshold.
.macro test_listed strength, centre, place
    .for side, 0, 2
        sign = 2 * side - 1
        .if side == 0
            vpassa.set.mul.r.h strength, centre, [pixel_at(place) + sign - ROW], nudge_excess
        .else
            ands centre, [pixel_at(place) + sign - ROW]
        .endif
        ands centre, [pixel_at(place) + sign + ROW]
        ands centre, [pixel_at(place) + sign + PLANE]
        ands centre, [pixel_at(place) + sign - PLANE]
        ands centre, [pixel_at(place) + sign * ROW - PLANE]
    .endfor
.endmacro

SPARE_SLOT = 1                              # takes the stores of an empty list, whose own slot must stay 0

# The second pass. It takes two pixels at a time, since any store holds up the indexed loads after it. A pixel's slot
# then holds the hits before it. The loop's idle scalar slots send the candidates of the step before.
.macro sift_list hits, list, is_inner
    .vector first, second, place, centre    # both links; the place and the value of the first
    .scalar goes_on
    open_parcel waiting, ring + (WAITING_RECORD - STEP_WORDS)
    vand first, list, is_inner
    vand.u.mul.h place, list, is_inner, LINK_FACTOR
    vmov hits, 0
    vmul.r.h centre, pixel_at(place), nudge
    vmov second, slot_at(first)
    do
        .vector taken(2), strength(2), second_place, second_centre, with_first
        locate_pixel second_place, second
        vmax.u taken(0), first, SPARE_SLOT
        vmax.u taken(1), second, SPARE_SLOT
        .barrier                            # an empty list's pixel has slots for neighbours, which decide nothing
        vmov.u sum, slot_at(second)
        vmov first, slot_at(second)
        vmul.r.h second_centre, pixel_at(second_place), nudge
        test_listed strength(0), centre, place
        ands strength(0), 0
        vsel.ne with_first, taken(0), hits
        test_listed strength(1), second_centre, second_place
        locate_pixel place, first
        send_any_record waiting

        vmov second, slot_at(first)
        vmul.r.h centre, pixel_at(place), nudge
        pop goes_on
        .barrier                            # keeps the stores behind the loads
        vmov slot_at(taken(0)), hits
        vmov slot_at(taken(1)), with_first
        .barrier                            # and ahead of all that can fill their wait
        ands strength(1), 0
        vsel.ne hits, taken(1), with_first
    until not goes_on
    if.rare waiting(UNSENT) > 0
        send_other_records waiting
    end
.endmacro
