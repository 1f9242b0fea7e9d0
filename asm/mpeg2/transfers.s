# What moves between the frames and the PEs. Each procedure takes the number of the batch's first macroblock.

.include "lib/transfers.inc"
.include "layout.inc"

.data
.align 4
motions: .space 2 * MOTION_WORDS * PES      # the start of each PE's record
.text

.function batch_size(first) = min(lw(macroblock_count) - first, PES)

.procedure fetch_records(scalar first)
    count = batch_size(first)
    if count > 0
        words = macroblock.WORDS + 64 * block_count()
        records = lw(macroblocks) + first * 2 * words
        record_in_each_pe count, words, 2 * words
        dmaload records, RECORD
        dmaset LENGTH, MOTION_WORDS
        dmaload.c records, motions
    end
.endprocedure

# The samples around the place that is x and y half samples from line `top` of `plane`.
.macro fetch_block plane, top, x, y, lines, sample_bytes, address, pitch
    dmaset LENGTH, 16 + (x & 1) * sample_bytes
    dmaset ROWS, lines + (y & 1)
    dmaset ROW_STEP, pitch << has_halves
    dmaload.b plane + (top + (y >> 1)) * stride + (x >> 1) * sample_bytes, local + address
.endmacro

.macro fetch_half planes, prediction, half
    .function halved(n) = (n + (n < 0)) >> 1    # towards zero
    x = lh(header + 2 * (macroblock.vectors + 4 * prediction + 2 * half))
    y = lh(header + 2 * (macroblock.vectors + 4 * prediction + 2 * half + 1))
    field = lh(header + 2 * (macroblock.source_fields + 2 * prediction + half))
    plane = lw(reference_fields + 4 * field) + left_edge
    top = half ? first_line + 8 * in_field : first_line
    source = SOURCES + prediction * SOURCE_WORDS
    .if planes & LUMA
        fetch_block plane, top, x, y, lines, 1, source + LUMA_SOURCE + half * LUMA_PITCH, LUMA_PITCH
    .endif
    .if planes & CHROMA
        chroma = plane + chroma_offset
        chroma_x = halved(x)
        .if planes == CHROMA
            fetch_block chroma, top, chroma_x, y, lines, 2, source + half * CHROMA_PITCH, CHROMA_PITCH
        .else
            chroma_y = halved(y)
            fetch_block chroma, top >> 1, chroma_x, chroma_y, lines >> 1, 2, source + half * CHROMA_PITCH, CHROMA_PITCH
        .endif
    .endif
.endmacro

.macro fetch_sources first, planes
    .scalar left_edge, top_edge
    width = 16 * lw(macroblocks_across)
    in_field = lw(is_field)
    chroma_offset = lw(luma_bytes)
    set left_edge, 16 * (first % lw(macroblocks_across))
    set top_edge, 16 * (first // lw(macroblocks_across))
    deal 0, 0, 0
    for pe, 0, batch_size(first)
        header = motions + 2 * MOTION_WORDS * pe
        local = in_pe(pe, 0)
        predicts_fields = lh(header + 2 * macroblock.predicts_fields)
        has_halves = predicts_fields | in_field
        first_line = top_edge >> predicts_fields
        lines = 16 >> has_halves
        stride = width << has_halves
        dmaset STRIDE, stride
        .for prediction, 0, 2
            if lh(header + 2 * (macroblock.uses_prediction + prediction))
                fetch_half planes, prediction, 0
                if has_halves
                    fetch_half planes, prediction, 1
                end
            end
        .endfor
        set left_edge, left_edge + 16
        if left_edge == width
            set left_edge, 0
            set top_edge, top_edge + 16
        end
    end
.endmacro

# For 4:2:0.
.procedure fetch_all_sources(scalar first)
    fetch_sources first, LUMA + CHROMA
.endprocedure

# For 4:2:2.
.procedure fetch_luma_sources(scalar first)
    fetch_sources first, LUMA
.endprocedure

.procedure fetch_chroma_sources(scalar first)
    fetch_sources first, CHROMA
.endprocedure

.procedure store_samples(scalar first)
    call store_plane(first, lw(target), SAMPLES, 16, 16)
    call store_plane(first, lw(target) + lw(luma_bytes), SAMPLES + CHROMA_SAMPLES, 8 << lw(is_422), 16)
    if lw(rgb_target)
        call store_plane(first, lw(rgb_target), RGB, 16, 3 * 16)
    end
.endprocedure

# Each PE has `lines` rows of `bytes` at `address`. Those that lie side by side in the picture leave together.
.procedure store_plane(scalar first, plane, address, lines, bytes)
    .scalar pe, column, row
    count = batch_size(first)
    stride = bytes * lw(macroblocks_across) << lw(is_field)
    set pe, 0
    set column, first % lw(macroblocks_across)
    set row, first // lw(macroblocks_across)
    deal bytes, bytes, 0
    do
        together = min(count - pe, lw(macroblocks_across) - column)
        rectangle together * bytes, lines, stride
        dmastore.b plane + row * lines * stride + column * bytes, in_pe(pe, address)
        set pe, pe + together
        set column, 0
        set row, row + 1
    until pe == count
.endprocedure
