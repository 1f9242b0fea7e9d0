# Finds the strict extrema in one row of each of the three inner differences, and ends the step.
#
# Few pixels pass their six nearest neighbours. Each PE chains those of its own into a list, at 7 cycles a pixel. Then
# all PEs walk their lists together for the other twenty, each at its own address.

.include "ring.inc"

PLANE = -PLANE_ROWS * ROW                   # to the same pixel one difference up

# A link is a pixel's offset from LINKS, with its slot (3 * column + level) in the bits that addresses drop.
# LINKS + slot holds the list as it was after that pixel. The empty list is 0, which points at a zero.
LINKS = 1
SLOT_SHIFT = log2(LOCAL_WORDS)
.function tested_row(level) = difference_row(level, extremum_lag(level) - lag(level + 1))

# What record_candidates takes.
hit_pe = $v0                                # the lowest PE with a hit
hit_id = v16                                # each PE's number if it has one, else -1
hit_link = v1
hit_slot = v2

.routine find_extrema
    list = v3
    next = v4
    value = v17
    bound = v18
    has_more = $v1
    negative_threshold = $a3
    .function is_inside(level) = level == 1 ? $t1 : level == 2 ? $t2 : $t3
    .function link_of(level) = level == 1 ? $a0 : level == 2 ? $a1 : $a2
    .function pixel(level, x) = v(18 + 2 * level + x % 2)
    LINK_STEP = 1 + (SCALES << SLOT_SHIFT)

    stage extrema
    route [ring_end + difference_row(0, 0) - 1]     || addiu $t0, height, -2
    .for plane, 0, LAST_LEVEL
        row = difference_row(plane, 0)
        following = [ring_end + difference_row(min(plane + 1, LAST_LEVEL - 1), 0) - 1]
        .if plane < SCALES
            inside = is_inside(plane + 1)
            vmov [ring + row - 1], left     || route [ring + row]   || addiu inside, step, -extremum_lag(plane + 1) - 1
            vmov [ring_end + row], right    || route following      || sltu inside, inside, $t0
        .else
            vmov [ring + row - 1], left     || route [ring + row]   || slti $t4, step, extremum_lag(1) + 1
            vmov [ring_end + row], right    || route following      || negu negative_threshold, extremum_threshold
        .endif
    .endfor
    vmov [ring + LINKS - 1], 0              || bnez $t4, done
    vmov list:[ring + LINKS], 0             || move second_column, ring

    # A row without a neighbour on each side reads as all zero, so that it has no strict extremum.
    .for level, 1, SCALES + 1
        row = [ring + tested_row(level)]
        first_link = tested_row(level) - LINKS + (level << SLOT_SHIFT)
        vmul pixel(level, 1), [row - 1], is_inside(level)   || li link_of(level), first_link - LINK_STEP
        vmul pixel(level, 0), row, is_inside(level)         || move column, ring
    .endfor
    loop half_block, listed
    .for x, 0, 2
        .for level, 1, SCALES + 1
            here = [column + tested_row(level) + x]
            centre = pixel(level, x)
            beside = pixel(level, x + 1)
            closes = x == 1 and level == SCALES
            smdslgt centre, beside          || addiu link_of(level), link_of(level), LINK_STEP
            vpassb.ands.mul beside, centre, [here + 1], is_inside(level)
            ands centre, [here - ROW]
            ands centre, [here + ROW]
            ands centre, [here - PLANE]
            ands centre, [here + PLANE]     || addiu column, column, closes ? 2 : 0
            slot = [second_column + LINKS + SCALES * x + level]
            vsel.eq list:slot, list, link_of(level) || addiu second_column, second_column, closes ? 2 * SCALES : 0
        .endfor
    .endfor
listed:

    # The nearest neighbours all lie on one side of the value, so one of them stands for the six.
    listed_pixel = [ring + LINKS + list]
    vmul value, listed_pixel, is_owned
test:
    vsrl hit_slot, list, SLOT_SHIFT
    vmin bound, value, extremum_threshold
    smdslgt value, [listed_pixel + 1]
    .for s, -1, 2
        .for j, -1, 2
            .for i, -1, 2
                .if abs(s) + abs(j) + abs(i) > 1
                    ands value, [listed_pixel + s * PLANE + j * ROW + i]
                .endif
            .endfor
        .endfor
        .if s == -1
            vmax bound, bound, negative_threshold
            vmul next, [ring + LINKS - 1 + hit_slot], is_owned
        .endif
    .endfor
    ands value, bound
    vfirst.ne
    vsel.ne hit_id, id, -1
    vcmp next, 0
    ors.all.ne
    vmov hit_link, list
    vmov list, next
    vmul value, [ring + LINKS + next], is_owned
    pop hit_pe
    pop has_more
    bltz hit_pe, tested
    move $t7, $ra
    call record_candidates
    move $ra, $t7
tested:
    bnez has_more, test
    nop
done:
    return_from $ra
.endroutine
