# Finds the extrema in one row of each of the three inner differences. Of equal neighbours, the first in the order of
# level, row and column wins: a value is moved away from zero before it meets the later ones.
#
# Few pixels pass their six nearest neighbours. Each PE chains those of its own into a list, at 7 cycles a pixel. Then
# all PEs walk their lists together for all 26, each at its own address, and chain those that pass again.

.include "blur.inc"

PLANE = -PLANE_ROWS * ROW                   # to the same pixel one difference up

# A link is a pixel's offset from LINKS, with its slot (3 * column + level) in the bits that addresses drop.
# LINKS + slot holds the list as it was after that pixel; once that is a hit, the hits before it.
# The empty list is 0, which points at a zero.
LINKS = 1
SLOT_SHIFT = log2(LOCAL_WORDS)
.function tested_row(level) = difference_row(level, extremum_lag(level) - lag(level + 1))

# / 65536. Moves every value beyond the threshold at least one unit away from zero.
.data
.align 4
nudge_factor:       .word 0
.text

# These last from find_extrema to finish_extrema.
listed_slot = v12
hits = v13
list = v14
listed_value = v26

# Tests the head of every list. Queues a result that is positive if any list goes on, and leaves G or L at the hits.
.macro test_listed
    next = v4
    bound = v18
    nudged = v19
    pixel = [ring + LINKS + list]
    vmin bound, listed_value, extremum_threshold    || negu $t0, extremum_threshold
    vmin nudged, listed_value, 1
    smdslgt listed_value, [pixel - 1]
    vmul next, [ring + LINKS - 1 + listed_slot], is_owned
    .for s, -1, 2
        .for j, -1, 2
            .for i, -1, 2
                order = 9 * s + 3 * j + i
                .if order < -1 or order > 0
                    ands order < 0 ? listed_value : nudged, [pixel + s * PLANE + j * ROW + i]
                .endif
            .endfor
            .if s == -1 and j == 0
                vmov.u sum, next
                vmax bound, bound, $t0
                vmov acc, listed_value
                vmax.mac nudged, nudged, -1, 1
            .endif
        .endfor
    .endfor
    ands listed_value, bound
    vmul listed_value, [ring + LINKS + next], is_owned
    vmov.ne [ring + LINKS + listed_slot], hits
    vmov.ne hits, list
    vmov list, next
    vsrl listed_slot, next, SLOT_SHIFT
.endmacro

# Ends a step with two results of the first test on their way, for finish_extrema. The caller can fill the wait.
.routine find_extrema
    .function is_inside(level) = level == 1 ? $t1 : level == 2 ? $t2 : $t3
    .function link_of(level) = level == 1 ? $a0 : level == 2 ? $a1 : $a2
    .function pixel(level, x) = v(18 + 2 * level + x % 2)
    LINK_STEP = 1 + (SCALES << SLOT_SHIFT)

    lw $t4, nudge_factor
    slti $t0, step, extremum_lag(1) + 1
    bnez $t0, too_early
    stage extrema
    vmov [ring + LINKS - 1], 0              || addiu $t0, height, -2
    vmov list:[ring + LINKS], 0             || move second_column, ring

    # A row without a neighbour on each side reads as all zero, so that it has no extremum.
    .for level, 1, SCALES + 1
        row = [ring + tested_row(level)]
        first_link = tested_row(level) - LINKS + (level << SLOT_SHIFT)
        addiu is_inside(level), step, -extremum_lag(level) - 1
        sltu is_inside(level), is_inside(level), $t0
        negu is_inside(level), is_inside(level)
        and is_inside(level), is_inside(level), $t4
        vmul.r.h pixel(level, 1), [row - 1], is_inside(level)   || li link_of(level), first_link - LINK_STEP
        vmul.r.h pixel(level, 0), row, is_inside(level)         || move column, ring
    .endfor
    route [ring + difference_row(LAST_LEVEL - 1, 0)]
    exchange_differences LAST_LEVEL - 1
    loop half_block, listed
    .for x, 0, 2
        .for level, 1, SCALES + 1
            here = [column + tested_row(level) + x]
            centre = pixel(level, x)
            beside = pixel(level, x + 1)
            closes = x == 1 and level == SCALES
            smdslgt centre, beside          || addiu link_of(level), link_of(level), LINK_STEP
            vpassb.ands.mul.r.h beside, centre, [here + 1], is_inside(level)
            ands centre, [here - ROW]
            ands centre, [here + ROW]
            ands centre, [here - PLANE]
            ands centre, [here + PLANE]     || addiu column, column, closes ? 2 : 0
            slot = [second_column + LINKS + SCALES * x + level]
            vsel.eq list:slot, list, link_of(level) || addiu second_column, second_column, closes ? 2 * SCALES : 0
        .endfor
    .endfor
listed:
    vmov hits, 0
    vsrl listed_slot, list, SLOT_SHIFT
    vmul listed_value, [ring + LINKS + list], is_owned
    test_listed
    vmov.ne sum, -1                         || jr $ra
    nop

too_early:
    vmov sum, 0                             || jr $ra
    vmov sum, 0
.endroutine
