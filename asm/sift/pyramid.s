# One step of levels 1 to 5 and their differences. Goes on to find_extrema.

.include "blur.inc"

.macro blur_level level, idle
    blur_row level, level_row(level - 1, 0), blur_of(level), 16, idle
.endmacro

.macro idle_level level, next_level
    idle_row level, level_row(level - 1, 0), blur_of(level), next_level
.endmacro

.routine blur_levels
    blur_level 1, idle_1
level_2:
    blur_level 2, idle_2
level_3:
    blur_level 3, idle_3
level_4:
    blur_level 4, idle_4
level_5:
    blur_level 5, idle_5
    j find_extrema
    nop

idle_1:
    idle_level 1, level_2
idle_2:
    idle_level 2, level_3
idle_3:
    idle_level 3, level_4
idle_4:
    idle_level 4, level_5
idle_5:
    idle_level 5, find_extrema
.endroutine
