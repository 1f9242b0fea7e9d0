# One step of the Gaussian levels and their differences, as in golden/pyramid.cpp. Levels are in grey levels / 256.
#
# A band is filtered down the columns, gets its neighbours' columns, and is filtered across. The vectors
# last_column(row) carry the block's last column from the first of these to the second. From level 2 on, only the even
# columns are filtered down and exchanged, and they lie side by side:
#
#   the level below     a . b . c . d . e . f
#   filtered down       A   B   C   D   E   F           kept as A B C D E F
#   an even column      A---B---C---D---E               the middle sample, and pairs around it
#   the odd one next    A---B---C-+-D---E---F           pairs alone: a halfway filter

.include "chores.s"
.include "source.s"

# Repeats the strip's last pixel through the `unused` columns of its PE, in a band that has been filtered down.
.macro pad_columns level, block_end, unused
    .scalar column
    set column, block_end - unused
    vcmp strip_side, 0
    .for row, 0, BAND
        vmov last_column(row), [column + between_row(level, row) - 1]
    .endfor
    repeat.plain unused, 1
        .for row, 0, BAND
            vmov.gt [column + between_row(level, row)], last_column(row)
        .endfor
        set column, column + 1
    end
.endmacro

# Extends such a band by as many columns as the filters of its even and odd pixels reach. Beyond the strip's edges the
# last pixel repeats. A block that is narrower than that passes on what it has just received.
# The control unit meanwhile requests the next step's rows, if their source is of this `kind`.
.macro exchange_columns level, block_end, even_filter, odd_filter, kind
    .function left_of(row, k) = [ring + between_row(level, row) - k]
    .function right_of(row, k) = [block_end + between_row(level, row) - 1 + k]
    .function goes_both_ways(k) = k <= reach(even_filter)       # else it is wanted only on the right
    .function first_sent(row, k) = goes_both_ways(k) ? right_of(row, 1 - k) : left_of(row, 1 - k)
    .vector first_column(BAND)
    .scalar place
    .if kind != NO_SOURCE
        start_request place, kind
    .endif
    vcmp strip_side, 0 || route first_sent(0, 1)
    .for k, 1, reach(odd_filter) + 1
        .for row, 0, BAND
            .if k == reach(odd_filter) and row < source_rows(kind)
                request_row place, kind, row
            .endif
            .if goes_both_ways(k)
                edge = k == 1 ? left_of(row, 0) : first_column(row)
                vsel.lt first_column(row):left_of(row, k), edge, left   || route left_of(row, 1 - k)
            .endif
            following = first_sent((row + 1) % BAND, k + (row + 1) // BAND)
            vsel.gt right_of(row, k), last_column(row), right           || route following
        .endfor
    .endfor
.endmacro

# What a level's filters take: the level below, or for the last one the difference below that.
.function input_row(level, row) = level < LAST_LEVEL ? level_row(level - 1, row) : plane_row(level - 2, row)
.function input_offset(level, row) = level < LAST_LEVEL ? level_offset(level - 1, row) : plane_offset(level - 2, row)

# The base + the columns of a band that has been filtered down.
.function end_of_band(level) = level == 1 ? ring_end : pairs_end

# One column of a level's band, filtered down from below(row).
.macro column_down level, place
    .for row, 0, BAND
        .function sample(k) = below(row - reach(level) + k)
        apply_filter last_column(row):[place + between_row(level, row)], level, row, DOWN
    .endfor
.endmacro

# The same, while the newest rows of the level below are still in the registers `made`.
.macro column_down_from made, level, column, place
    .function below(row) = row >= 0 ? made(row) : [column + input_row(level, row)]
    column_down level, place
.endmacro

.macro band_down level
    .scalar column, place
    .function below(row) = [(level == 1 ? place : column) + input_row(level, row)]
    set place, ring
    .if level > 1
        set column, ring
    .endif
    repeat.plain level == 1 ? block : pairs, 1
        .if level == 1
            find_source_rows HALVED_LEVEL
        .endif
        column_down level, place
        set place, place + 1
        .if level > 1
            set column, column + 2
        .endif
    end
.endmacro

# Level 0 from the image. Like every level's last loop, it goes on to filter the next level's band down.
.macro blur_image
    .scalar column
    set column, ring
    repeat.plain block, 1
        find_source_rows PLAIN_IMAGE
        .for row, 0, BAND
            .function sample(k) = [column + image_row(row - IMAGE_RADIUS + k)]
            apply_filter last_column(row):[column + between_row(0, row)], IMAGE_FILTER, row, DOWN
        .endfor
        set column, column + 1
    end
    await_stores
    if.rare padding
        pad_columns 0, ring_end, padding
    end
    exchange_columns 0, ring_end, IMAGE_FILTER, IMAGE_FILTER, PLAIN_IMAGE
    set column, ring
    repeat.plain block, 1
        .vector made(BAND)
        .for row, 0, BAND
            .function sample(k) = [column + between_row(0, row) + k]
            apply_filter made(row):[column + level_row(0, row)], IMAGE_FILTER, row, ACROSS
        .endfor
        column_down_from made, 1, column, column
        set column, column + 1
    end
.endmacro

# Level 0 of the doubled image, which is never made: each filter reads the image's own pixels.
.macro double_and_blur_image
    .function phase(place) = place % 2 == 0 ? ON_PIXEL : HALFWAY
    .scalar column, doubled
    set column, ring
    repeat.plain pairs, 1
        find_source_rows DOUBLED_IMAGE
        .for row, 0, BAND
            .function sample(k) = [column + undoubled_row(row // 2 - reach(HALFWAY) + k)]
            apply_filter last_column(row):[column + between_row(0, row)], phase(row), row, DOWN
        .endfor
        set column, column + 1
    end
    await_stores
    if.rare padding > 1
        pad_columns 0, pairs_end, padding >> 1
    end
    exchange_columns 0, pairs_end, ON_PIXEL, HALFWAY, DOUBLED_IMAGE
    set column, ring
    set doubled, ring
    repeat.plain pairs, 1
        .vector even(BAND), odd(BAND)
        .for row, 0, BAND
            .function sample(k) = [column + between_row(0, row) + k]
            apply_filter even(row):[doubled + level_row(0, row)], phase(0), row, ACROSS
            apply_filter odd(row):[doubled + level_row(0, row) + 1], phase(1), row, ACROSS
        .endfor
        .for parity, 0, 2
            column_down_from parity == 0 ? even : odd, 1, doubled, doubled
            set doubled, doubled + 1
        .endfor
        set column, column + 1
    end
.endmacro

# One pixel of a level and of the difference below it, from sample(k). `made` gets what the next filter takes of them.
.macro pixel_across made, level, row, column, parity
    filter = across(level, parity)
    difference = [column + plane_row(level - 1, row) + parity]
    .if level == LAST_LEVEL
        apply_filter difference, filter, row, ACROSS
    .else
        finer = [column + level_row(level - 1, row - reach(level)) + parity]
        .if level <= SCALES
            apply_filter made:[column + level_row(level, row) + parity], filter, row, ACROSS
            vsub.u.mul difference, finer, made, -1
        .else
            vmul.r.u.h acc, finer, -65536
            apply_filter made:difference, filter, row, ACROSS
        .endif
    .endif
.endmacro

# Finishes a level's band and the differences below it. The same loop filters the next level's band down, which then
# finds its newest samples in registers.
.macro band_across level
    .scalar column, pair
    kind = level == 1 ? HALVED_LEVEL : NO_SOURCE
    exchange_columns level, end_of_band(level), across(level, 0), across(level, 1), kind
    set column, ring
    set pair, ring
    repeat.plain pairs, 1
        .vector even(BAND), odd(BAND)
        .for row, 0, BAND
            .for parity, 0, 2
                middle = level == 1 ? [column + between_row(level, row) + parity] : [pair + between_row(level, row)]
                .function sample(k) = [middle + k]
                pixel_across parity == 0 ? even(row) : odd(row), level, row, column, parity
            .endfor
        .endfor
        .if level < LAST_LEVEL
            column_down_from even, level + 1, column, pair
        .endif
        set column, column + 2
        set pair, pair + 1
    end
.endmacro

# Makes the first part's row 0 repeat above it, as far as a level's filter down reaches. Its step is always the same.
.macro repeat_first_row level
    .scalar column
    first = [column + input_row(level, lag(level - 1) % BAND)]
    vcmp strip_y, 0
    set column, ring
    repeat.plain level == 1 ? block : pairs, 1
        .for above, 1, reach(level) + 1
            vmov.eq [first - above * ROW], first
        .endfor
        set column, column + (level == 1 ? 1 : 2)
    end
.endmacro

# Makes the last part's last row repeat through the rest of the band at `band`, which starts at the part's row `y`.
# If `is_sparse` is 1, only even columns repeat.
.procedure repeat_last_row(scalar band, y, is_sparse)
    .scalar word
    inside = max(lw(strip_height) - y, 0) * ROW
    apart = 1 + is_sparse
    vcmp strip_y, lw(last_part_y)
    set word, band + inside
    repeat.plain (STEP_WORDS - inside) >> is_sparse, 1
        vmov.eq [word], [word - ROW]
        set word, word + apart
    end
.endprocedure

# Makes the rows beyond an edge that a level's filter down reaches.
.macro mend_edge level
    if top <= lag(level - 1)
        repeat_first_row level
    else
        call repeat_last_row(ring + input_offset(level, 0), top - lag(level - 1), level > 1)
    end
.endmacro

# Levels 1 to 5, once level 1's band has been filtered down.
.macro blur_levels chores
    .for level, 1, LAST_LEVEL + 1
        do
            if.rare chores & (pads(level) | mends_below(level) | rests(level))
                if chores & (mends_below(level) | rests(level))
                    if chores & mends_below(level)
                        mend_edge level
                    end
                    if chores & rests(level)
                        exit
                    end
                    band_down level         # again, now with those rows
                end
                if chores & pads(level)
                    pad_columns level, end_of_band(level), level == 1 ? padding : padding >> 1
                end
            end
            band_across level
        end
    .endfor
.endmacro
