# Walks down a strip, a band of rows in each step.

.include "levels.s"
.include "parts.s"

# Each step stores two rows of every map. The first map's go on until the others have caught up.
MAP_LEAD = (gradient_lag(SCALES) - gradient_lag(1)) / 2
.assert gradient_lag(2) == gradient_lag(SCALES), "the later maps must have one lag"
.assert MAP_SPARE_ROWS >= MAP_LEAD + 2, "the maps need more spare rows"

# Sets walk_strip's values for the next step, which sends this one's rows of the maps.
.macro plan_next_step
    .scalar has_rows
    plan_chores chores, BAND
    sltu has_rows, top - gradient_lag(1), lw(strip_height) + 2 * MAP_LEAD
    parts = lw(strip_parts) & -has_rows
    sw parts, output_parts
    sw parts & ((top < gradient_lag(SCALES)) - 1), later_output_parts
    next_ring = (ring + STEP_WORDS) & (LOCAL_WORDS - 1)
    set ring_end, next_ring + block
    set pairs_end, next_ring + pairs
    set is_same_phase, top < last_top
.endmacro

.macro close_step
    close_stores
    plan_next_step
.endmacro

# The control unit queues the maps' rows, each of all parts, while the array exchanges columns.
.macro exchange_and_send
    .scalar address(2)
    place = ring + lw(output_place)
    apart = lw(map_bytes)
    pitch = lw(map_pitch)
    set address(0), lw(output_address)
    set address(1), address(0) + pitch
    sw address(1) + pitch, output_address
    rectangle lw(output_length), lw(output_parts), lw(output_part_bytes)
    dmaset RUN, pairs
    .for n, 0, PLANES * BAND
        exchange_difference_row n
        turn = n - (PLANES * BAND - 2 * MAPS)
        .if turn >= 0
            .if turn == 2
                dmaset ROWS, lw(later_output_parts)
                set address(0), address(0) + lw(to_later_maps)
                set address(1), address(0) + pitch
            .elif turn > 3
                set address(turn % 2), address(turn % 2) + apart
            .endif
            dmastore address(turn % 2), place + (output_offset(turn // 2, turn % 2) - STEP_WORDS)
        .endif
    .endfor
    exchange_gradient_rows
.endmacro

# The filters leave the transfers few cycles of local memory. The next step's rows are queued early to use those, and the
# maps' rows after the last level. They run beside the gradients and the lists. The control unit prepares each transfer
# while the array exchanges columns.
.macro take_step
    .vector last_column(BAND), list, is_inner, hits
    .scalar addresses(BAND), is_scanned(SCALES), kept(SCALES)
    stage pyramid
    if kind > 0
        band_down 1
        await_stores
    else
        if.rare kind == 0
            stage doubling
            double_and_blur_image
            stage pyramid
        else
            blur_image
        end
    end
    blur_levels chores

    exchange_and_send
    plan_scans is_scanned, kept

    stage gradients
    scan_levels list, is_inner, is_scanned, kept

    is_above_strip = top < first_tested_top(1)
    stage extrema
    if.rare is_above_strip
        close_step
    else
        sift_list hits, list, is_inner
        record_candidates hits
    end
    dmawait 2 * MAPS + LATE_TRANSFERS       # for the next step's rows, which came before the stores
.endmacro

.procedure walk_strip
    .function strip_end() = lw(walked_rows) + (extremum_lag(SCALES) - 1)
    do
        .scalar kind, chores, is_same_phase
        last_top = min(serve_parts(), strip_end()) - BAND
        plan_chores chores, 0
        set kind, lw(source_kind) - DOUBLED_IMAGE   # so that its sign tells the three apart
        if top >= lw(strip_height) and lw(strip_parts) == 1
            set kind, HALVED_LEVEL - DOUBLED_IMAGE  # level 0 has ended, and needs no filter either
        end
        .for n, 0, PARCEL
            set waiting(n), 0
        .endfor
        do
            take_step
            set ring, ring_end - block
            set top, top + BAND
        until not is_same_phase
        send_parcel waiting, ring + (WAITING_RECORD - STEP_WORDS)   # serve_parts needs the registers
    until top >= strip_end()
.endprocedure
