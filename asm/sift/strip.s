# A strip is as many columns of an octave as the array holds, and is filtered as an image of its own. Where another
# strip adjoins, the columns that the false edge reaches are a margin, whose results are dropped.

.include "source.s"
.include "levels.s"
.include "candidates.s"

# A false edge spreads through the even columns of each level, then to the odd ones of the last, and to their extrema.
# The doubled image's filter reaches one column further to the right, and the last 1 covers that.
MARGIN = IMAGE_RADIUS + reach(1) + series(level, 2, LAST_LEVEL + 1, 2 * reach(across(level, 0))) + 2 + 1
.assert MARGIN % 2 == 0, "a strip must start at an even column"

# Each step stores two rows of every map, so a map's row 0 is gradient_lag / 2 rows after its start.
.assert MAP_SPARE_ROWS >= gradient_lag(SCALES) / 2 + 2, "the maps need more spare rows"

.data
.align 4
output_address:     .word 0                 # of the last step's rows, in the first map
output_length:      .word 0
output_place:       .word 0                 # the first PE outside the margin, in a transfer's upper half
.text

# Takes the smallest even block that reaches the octave's right edge, or else the largest. The strip owns the
# columns from `start` up to `after`. A transfer starts with a whole block, so the left margin is whole blocks.
.procedure open_strip(scalar start) -> scalar after
    .scalar margin_pes, first_x
    full_width = lw(octave_width)
    set block, 0
    do
        set block, block + 2
        set margin_pes, 0
        if start
            set margin_pes, (MARGIN + block - 1) // block
        end
        set first_x, start - margin_pes * block
    until full_width - first_x <= block * PES or block == MAX_BLOCK
    width = min(full_width - first_x, block * PES)
    set after, first_x + width
    if after < full_width
        set after, after - MARGIN
    end

    last_pe = (width - 1) // block
    set padding, (last_pe + 1) * block - width
    vcmp id, last_pe
    vmov strip_side, 0
    vmov.ge strip_side, 1
    vcmp id, 0
    vmov.eq strip_side, -1

    .vector block_x
    vmul acc, id, block
    vmac block_x, first_x, 1
    vsub slot_x, block_x, FIRST_SLOT
    vmov is_owned, 1
    vcmp block_x, start
    vmov.lt is_owned, 0
    vcmp block_x, after
    vmov.ge is_owned, 0
    inner = max(start, 1)
    sw inner, first_inner_x
    sw min(after, full_width - 1) - inner, inner_columns

    sw lw(octave_maps) + start - 2 * lw(map_pitch), output_address
    sw (after - start + 1) >> 1, output_length
    sw margin_pes << 16, output_place
    call open_source(first_x, width)
    set ring_end, ring + block
    set pairs, block >> 1
    set pairs_end, ring + pairs
.endprocedure

# Queues the last step's rows of the maps, if they had any row of the octave.
.macro send_outputs
    .scalar has_rows
    address = lw(output_address)
    pitch = lw(map_pitch)
    sltu has_rows, top - BAND, octave_height + gradient_lag(SCALES)
    rectangle lw(output_length), has_rows * MAPS, lw(map_bytes)
    dmaset RUN, pairs
    dmaset ROW_STEP, OUTPUT_PITCH
    sw address + 2 * pitch, output_address
    .for row, 0, 2
        place = (ring + (output_offset(0, row) - STEP_WORDS)) & (LOCAL_WORDS - 1) | lw(output_place)
        dmastore row == 0 ? address : address + pitch, place
    .endfor
.endmacro

# The filters leave the transfers few cycles of local memory. The next step's rows are queued at level 1 to use those,
# and the maps' rows after the last level. They run beside the gradients and the lists.
.procedure walk_strip
    .vector last_column(BAND)
    .scalar is_near_edge, is_irregular, kind, is_last
    set is_near_edge, 1
    set is_irregular, 1
    set kind, lw(source_kind)
    do
        .vector list, hits
        .scalar is_scanned(SCALES)
        stage pyramid
        if kind == PLAIN_IMAGE
            blur_image
        elif kind == DOUBLED_IMAGE
            stage doubling
            double_and_blur_image
            stage pyramid
        end
        blur_levels is_near_edge, is_irregular

        exchange_differences 0, 3
        send_outputs
        exchange_gradient_rows
        exchange_differences 3, PLANES
        plan_scans is_scanned

        stage gradients
        scan_levels list, is_scanned

        stage extrema
        set is_near_edge, (top < lag(LAST_LEVEL) - 2 * BAND + 1) | (octave_height < top + 2 * BAND)
        set is_irregular, is_near_edge | padding
        set kind, kind | (octave_height <= top + BAND) * HALVED_LEVEL   # neither image, once level 0 has ended
        set is_last, octave_height + (extremum_lag(SCALES) - BAND - 2) < top
        sift_list hits, list
        record_candidates hits

        .for row, 0, BAND
            vmov last_column(row), 0        # so that it holds no register during the scans
        .endfor
        set ring, ring + STEP_WORDS
        set ring_end, ring_end + STEP_WORDS
        set pairs_end, pairs_end + STEP_WORDS
        set top, top + BAND
    until is_last
.endprocedure
