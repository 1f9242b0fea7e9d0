# The three kinds of work on a tile.

.include "tiles.s"

# 0.85 UNIT * 256 / the middle of each cell of 32: what brings a vector's longer side close to UNIT.
SCALES = 1024
.assert SCALES <= TABLE_WORDS, "phase extraction needs look-up tables of 1024 words"
.data
.align 4
scale_table:
    .for cell, 0, SCALES
        .half min(65535, round(0.85 * UNIT * 8 / (cell + 0.5)))
    .endfor
    .half 0
.align 4
weights:            .space 8 * MAX_FRAMES + 4       # each frame's part in the cosine, then in the sine; / 256
.text

# Six pixels go through each step together, which hides the pipeline's latency.
GROUP = TILE / 2
.function cosine(k) = v(1 + k)
.function sine(k) = v(7 + k)
.function scale(k) = v(16 + k)
.function spare(k) = v(22 + k)
group = $s3

# Fits each pixel over the frames. Out: COSINES and SINES, of any length.
.routine fit_pixels
    li $s1, 0
    li $t1, TILE
    lw $t0, weights
    loop $t1, done
    .for n, 0, 2 * MAX_FRAMES
        axis = n // MAX_FRAMES
        frame = n % MAX_FRAMES
        sample = [$s1 + FRAME_PLANES + frame * TILE]
        following = weights + 8 * ((n + 1) % MAX_FRAMES) + 4 * ((n + 1) // MAX_FRAMES % 2)
        .if frame == 0
            vmul.r.m acc, sample, $t0       || lw $t0, following
        .elif frame == STORE_SLOT
            vmac acc, sample, $t0           || lw $t0, following
        .else
            vpassb.mac.m.s frame == MAX_FRAMES - 1 ? [$s1 + axis * TILE] : acc, v0, sample, $t0 || lw $t0, following
        .endif
    .endfor
    addiu $s1, $s1, 1
done:
    return_from $ra
.endroutine
STORE_SLOT = 6                              # the sum before is stored then, through the port of operand b

# Brings a group's vectors to a length of UNIT, by a table and three steps of Newton's method.
# With `masks`, those outside the mask become zero, and ONES says which.
.macro normalise_group masks
    .for k, 0, GROUP
        vmov cosine(k), [group + COSINES + k]
        vmov sine(k), [group + SINES + k]
    .endfor
    .for k, 0, GROUP
        vmin.mul.s spare(k), cosine(k), sine(k), -1
    .endfor
    .for k, 0, GROUP
        vmax scale(k), cosine(k), sine(k)
    .endfor
    .for k, 0, GROUP
        vmax.mul.h scale(k), scale(k), spare(k), 65536 * SCALES / 32768
    .endfor
    lw $t0, least_range
    .for k, 0, GROUP
        lut scale(k)
        vcmp [group + RANGES + k], $t0
        vmov spare(k), 0
        vmov.ge spare(k), 1
        .if masks
            vmov [group + ONES + k], 0
            vmov.ge [group + ONES + k], UNIT
            vsel.lt scale(k), v0, rr
        .else
            cdpe scale(k)
        .endif
    .endfor
    .for k, 0, GROUP
        vmul.u.r.m cosine(k), scale(k), cosine(k)
        vmul.u.r.m sine(k), scale(k), sine(k)
    .endfor
    .for step, 0, 3
        .for k, 0, GROUP
            vmul.r.h acc, cosine(k), cosine(k)
            vmac.h scale(k), sine(k), sine(k)
        .endfor
        .for k, 0, GROUP
            vsub.mul scale(k), scale(k), 3 * 4096, -4
        .endfor
        .for k, 0, GROUP
            vadd.u.mul.r.h cosine(k):[group + COSINES + k], scale(k), scale(k), cosine(k)
            vadd.u.mul.r.h sine(k):[group + SINES + k], scale(k), scale(k), sine(k)
        .endfor
    .endfor
.endmacro

# The sums of the ranges' squares and of the ranges, in the first two totals.
.routine sum_ranges
    .for k, 0, TILE
        vmov [COSINES + k], [RANGES + k]
        vmov [SINES + k], 1
    .endfor
    li $s1, COSINES
    li $s2, TOTALS
    li $t0, 2
    add_products RANGES, $s1, TILE, $s2, $t0
    return_from $ra
.endroutine

# Adds each factor's product with each plane to its total.
.routine sum_products
    move $t7, $ra
    jal fit_pixels
    li group, 0
    li $t1, TILE / GROUP
    loop $t1, normalised
    normalise_group 1
    addiu group, group, GROUP
normalised:
    lw $t0, frame_count
    .for factor, 0, FACTORS
        li $s1, 0
        li $s2, TOTALS + factor * PLANES * TOTAL_WORDS
        addiu $t1, $t0, FACTORS
        add_products factor * TILE, $s1, TILE, $s2, $t1
    .endfor
    return_from $t7
.endroutine

# Stores each pixel's phase, and the mask.
.routine write_phases
    # Up to 45 degrees, this polynomial is within 0.0002 of the arc sine.
    .function arc_term(n) = n == 0 ? 1.0015 : n == 1 ? 0.1452 : 0.1455
    TO_TURNS = 65536 / (2 * PI)
    .function angle(k) = spare(k)
    .function side(k) = v(13 + k % 3)

    move $t7, $ra
    jal fit_pixels
    li group, 0
    lw $t2, first_shift
    lw $t3, direction
    li $t1, TILE / GROUP
    srl $t2, $t2, 16
    negu $t3, $t3
    loop $t1, made
    normalise_group 0
    .for k, 0, GROUP
        vmov [group + ONES + k], spare(k)
        vsub scale(k), v0, cosine(k)
        vsub angle(k), v0, sine(k)
    .endfor
    .for k, 0, GROUP
        vmax cosine(k), cosine(k), scale(k)
        vmax sine(k), sine(k), angle(k)
    .endfor
    .for first, 0, 2
        .for k, 3 * first, 3 * first + 3
            vmin.mul side(k), cosine(k), sine(k), 2                 # / 32768
        .endfor
        .for k, 3 * first, 3 * first + 3
            vadd.mul.r.h scale(k), side(k), side(k), side(k)        # its square, / 32768
        .endfor
        .for k, 3 * first, 3 * first + 3
            vmul.r.h angle(k), scale(k), round(4 * arc_term(2) * TO_TURNS)
        .endfor
        .for k, 3 * first, 3 * first + 3
            vadd.mul.r.h angle(k), angle(k), round(2 * arc_term(1) * TO_TURNS), side(k)
        .endfor
        .for k, 3 * first, 3 * first + 3
            vadd.mul.r.h angle(k), angle(k), angle(k), side(k)
        .endfor
        .for k, 3 * first, 3 * first + 3
            vadd.mul.r.h angle(k), angle(k), round(arc_term(0) * TO_TURNS), side(k)
        .endfor
    .endfor
    .for k, 0, GROUP
        vmul angle(k), angle(k), 2
    .endfor
    .for k, 0, GROUP
        vcmp cosine(k), sine(k)
        vsub.mul.lt angle(k), angle(k), 0x4000, -1
    .endfor
    .for k, 0, GROUP
        vcmp [group + COSINES + k], 0
        vsub.mul.lt angle(k), angle(k), 0x8000, -1
    .endfor
    .for k, 0, GROUP
        vcmp [group + SINES + k], 0
        vsub.lt angle(k), v0, angle(k)
    .endfor
    .for k, 0, GROUP
        vsub.mul [group + SINES + k], angle(k), $t2, $t3
    .endfor
    addiu group, group, GROUP
made:
    li $t0, 1
    dmaset ROWS, $t0
    li $t0, PES * TILE
    dmaset LENGTH, $t0
    li $t0, TILE
    dmaset RUN, $t0
    lw $t0, mask
    lw $t1, phases
    li $t2, ONES
    addu $t0, $t0, tile_offset
    dmastore.b $t0, $t2
    sll $t0, tile_offset, 1
    addu $t0, $t0, $t1
    li $t2, SINES
    jr $t7
    dmastore $t0, $t2
.endroutine
