# One step of levels 1 to 5 and their differences. Goes on to find_extrema.
#
# One loop filters a level across and the next one down, which halves the loops and the waits at their ends. Near the
# top and the bottom of an octave, where some levels have no row to make, each filter has a loop to itself.

.include "blur.inc"

.macro level_down level, idle
    unless_inside level, idle
    filter_down level, level_row(level - 1, 0), blur_of(level), 16
    vmov first_filtered, [ring + between(level)]
.endmacro

# One column of a level, to `result`, and of the difference below it.
.macro column_across level, result, centre_slot, advance
    below = [column + level_row(level - 1, radius_of(level))]
    gaussian result, [column + between(level)], 1, blur_of(level), 16, centre_slot, column, 0
    vmac.u.h [column + difference_row(level - 1, 0)], below, -65536 || addiu column, column, advance
.endmacro

.macro level_across level, result
    radius = radius_of(level)
    centre_slot = result != acc and radius >= STORE_DELAY - 2 ? STORE_DELAY - 2 : (STORE_DELAY - 1) % (radius + 2)
    loop block, done
    column_across level, result, centre_slot, 1
done:
.endmacro

# Goes to `alone`, still to filter across, if the next level has no row.
.macro across_and_down level, alone
    made = v3
    next = level + 1
    radius = radius_of(next)
    exchange_columns level, radius_of(level), alone

    # A column's three stores land in the three slots that need no port b: those of `made` and of the two centres.
    across_slot = radius < STORE_DELAY - 1 ? 0 : min(STORE_DELAY - 1, radius_of(level))
    down_slot = (STORE_DELAY - 1) % (radius + 1)
    centre = [column + level_row(level, radius)]
    result = last_filtered:[column + between(next)]
    loop block, done
    column_across level, made:[column + level_row(level, 0)], across_slot, 0
    gaussian_up_to made, STORE_DELAY - 2, result, centre, ROW, blur_of(next), 16, down_slot, column, 1
done:
    vmov first_filtered, [ring + between(next)] || route [ring + difference_row(level - 1, 0)]
    exchange_differences level - 1
.endmacro

.macro across_alone level
    level_across level, [column + level_row(level, 0)]
    route [ring + difference_row(level - 1, 0)]
    exchange_differences level - 1
.endmacro

# An idle level, and then the next one's own start.
.macro skip_level level, next_idle, next_across
    idle_row level, level_row(level - 1, 0), blur_of(level), next
next:
    level_down level + 1, next_idle
    j next_across
    nop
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
    skip_level 1, idle_2, across_2
alone_1:
    across_alone 1
idle_2:
    skip_level 2, idle_3, across_3
alone_2:
    across_alone 2
idle_3:
    skip_level 3, idle_4, across_4
alone_3:
    across_alone 3
idle_4:
    skip_level 4, idle_5, across_5
alone_4:
    across_alone 4
idle_5:
    idle_row 5, level_row(4, 0), blur_of(5), find_extrema
.endroutine
