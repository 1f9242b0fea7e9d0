# What a step has to do beyond its filters, since it is near an edge of the strip. Two tables say so, by the step's
# distance from the top and from the bottom.

.include "ring.inc"

# The chores are bits, above those of `padding`.
PADDING_BITS = ceil(log2(MAX_BLOCK))
.function pads(level) = (1 << PADDING_BITS) - (level == 1 ? 1 : 2)      # it filters a column beyond the strip
.function mends_below(level) = 1 << (PADDING_BITS + level - 1)          # a row of the level below must repeat
.function rests(level) = mends_below(level) << LAST_LEVEL               # its band lies outside the strip

# The chores of a step whose level 0 starts `y` rows below the first row. With parts, a level starts as soon as a later
# one depends on it.
.function first_needed(level, has_parts) = has_parts * (lag(level) - lag(LAST_LEVEL))
.function rests_at_top(level, y, has_parts) = (y - lag(level) + BAND <= first_needed(level, has_parts)) * rests(level)
.function mends_top(level, y) = (y > lag(level - 1) - BAND and y <= lag(level - 1)) * mends_below(level)

# The same from the last row, where all parts but the last go on.
.function rests_at_bottom(level, y, has_parts) = (y > lag(level) and not has_parts) * rests(level)
.function mends_bottom(level, y) = (y > lag(level - 1) + 1 - BAND and y <= lag(level)) * mends_below(level)

# No level has a chore from TOP_ROWS on, and no step is planned as far down as BOTTOM_ROWS. Each table runs outwards.
TOP_ROWS = BAND * ceil((lag(LAST_LEVEL) + 1) / BAND)
BOTTOM_ROWS = lag(LAST_LEVEL) + 2 * BAND + 2
TOP_STEPS = (TOP_ROWS + LEAD_ROWS) / BAND + 1
CHORE_BYTES = 2 * (TOP_STEPS + BOTTOM_ROWS + BAND - 1)

.data
.align 4
strip_chores:       .word 0                 # the address of its tables
chore_tables:
    .for has_parts, 0, 2
        .for step, 0, TOP_STEPS
            y = TOP_ROWS - step * BAND
            .half series(level, 1, LAST_LEVEL + 1, rests_at_top(level, y, has_parts) | mends_top(level, y))
        .endfor
        .for y, 1 - BAND, BOTTOM_ROWS
            .half series(level, 1, LAST_LEVEL + 1, rests_at_bottom(level, y, has_parts) | mends_bottom(level, y))
        .endfor
    .endfor
.text

# The chores of the step that starts so many `rows` below this one.
.macro plan_chores chores, rows
    tables = lw(strip_chores)
    above = lhu(tables + (max((TOP_ROWS - rows) - top, 0) >> log2(BAND / 2)))
    below = lhu(tables + 2 * max(top - lw(strip_height) + (rows + BAND), 0) + 2 * TOP_STEPS)
    set chores, above | below | padding
.endmacro
