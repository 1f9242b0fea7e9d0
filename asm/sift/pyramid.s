# One step of levels 1 to 5 and their differences. Goes on to find_extrema.
#
# One loop filters a level across and the next one down, the latter with sparse taps. Near the top and the bottom of an
# octave, whose repeated rows are not smooth enough for those, each filter has all its taps and a loop to itself.

.include "blur.inc"

.macro level_down level, idle
    unless_inside level, idle
    filter_down level, level_row(level - 1, 0), blur_of(level), 16
    vmov first_filtered, [ring + between(level)]
.endmacro

# One column of a level, to `result`, and of the difference below it. Moves on to the next column.
.macro column_across level, result, centre_slot
    below = [column + level_row(level - 1, radius_of(level))]
    gaussian result, [column + between(level)], 1, blur_of(level), 16, centre_slot, column, 0
    vmac.u.h [column + difference_row(level - 1, 0)], below, -65536 || addiu column, column, 1
.endmacro

.macro level_across level, result
    radius = radius_of(level)
    centre_slot = result != acc and radius >= STORE_DELAY - 2 ? STORE_DELAY - 2 : own_store_slot(radius + 2)
    loop block, done
    column_across level, result, centre_slot
done:
.endmacro

# Goes to `alone`, still to filter across, unless the next level has a row that is a radius clear of both edges.
.macro across_and_down level, alone
    .function made(x) = v(3 + x)
    next = level + 1
    exchange_columns level, radius_of(level), alone

    # Two columns at a time, with the slots that need no port b where the six stores land.
    loop half_block, done
    column_across level, made(0):[column + level_row(level, 0)], 2
    column_across level, made(1):[column + level_row(level, 0)], radius_of(level) < 5 ? 0 : 5
    .for x, 0, 2
        centre = [column - 2 + x + level_row(level, radius_of(next))]
        result = last_filtered:[column - 2 + x + between(next)]
        sparse_gaussian result, centre, made(x), ROW, blur_of(next), x, column, 0
    .endfor
done:
    vmov first_filtered, [ring + between(next)] || route [ring + difference_row(level - 1, 0)]
    exchange_differences level - 1
.endmacro

.macro across_alone level
    level_across level, [column + level_row(level, 0)]
    route [ring + difference_row(level - 1, 0)]
    exchange_differences level - 1
.endmacro

# A level's own start, or its idle step.
.macro start_level level, across, next_level
    level_down level, idle
    j across
    nop
idle:
    idle_row level, level_row(level - 1, 0), blur_of(level), next_level
.endmacro

.routine blur_levels
    level_down 1, idle_1
    across_and_down 1, alone_1
across_2:
    across_and_down 2, alone_2
across_3:
    across_and_down 3, alone_3
across_4:
    across_and_down 4, alone_4
across_5:
    exchange_columns 5, radius_of(5), 0
    level_across 5, acc
    j find_extrema
    nop

idle_1:
    idle_row 1, level_row(0, 0), blur_of(1), start_2
alone_1:
    across_alone 1
start_2:
    start_level 2, across_2, start_3
alone_2:
    across_alone 2
start_3:
    start_level 3, across_3, start_4
alone_3:
    across_alone 3
start_4:
    start_level 4, across_4, start_5
alone_4:
    across_alone 4
start_5:
    start_level 5, across_5, find_extrema
.endroutine
