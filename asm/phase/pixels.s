# The passes over the pixels. A pixel of a frame is A + p cos(shift) + q sin(shift).

.include "lib/tables.s"
.include "lib/totals.s"
.include "algebra.s"
.include "tiles.s"
.assert RUN_PIXELS == PRODUCT_GROUP, "a run is one group of products"

# The features of a pixel, as in golden/stages.hpp.
P = 0
Q = 1
P2 = 2
Q2 = 3
A = 4
B = 5
ONE = 6
X = 7
Y = 8
XX = 9
XY = 10
YY = 11

# The sums, by number: each frame's deviation times p, q and itself, and then the products of the features.
WITH_P = 0
WITH_Q = MAX_FRAMES
WITH_ITSELF = 2 * MAX_FRAMES
.function feature_sum(i, j) = 3 * MAX_FRAMES + i * ORDER - i * (i + 1) // 2 + j
SUMS = feature_sum(YY, YY) + 1
.function total_of(number) = TOTALS + TOTAL_WORDS * number

# Local memory. The planes of frames that are not there stay zero.
INPUT_WORDS = MAX_FRAMES * RUN_PIXELS
INPUT = 0                                   # two buffers
DEVIATIONS = INPUT + 2 * INPUT_WORDS
FEATURES = DEVIATIONS + MAX_FRAMES * RUN_PIXELS
MEANS = FEATURES + ORDER * RUN_PIXELS
RANGES = MEANS + RUN_PIXELS
HALVES = RANGES + RUN_PIXELS                       # 32768 for a pixel that counts, and 0 for another
COSINES = HALVES + RUN_PIXELS
SINES = COSINES + RUN_PIXELS
OUTPUT = SINES + RUN_PIXELS
OUTPUT_PLANES = 3
TOTALS = OUTPUT + OUTPUT_PLANES * RUN_PIXELS
LOCAL_END = total_of(SUMS)
.assert LOCAL_END <= LOCAL_WORDS, "phase extraction needs more local memory"
.function plane(feature) = FEATURES + RUN_PIXELS * feature

ENOUGH_PIXELS = 32 * CHUNK                  # with fringes, to find the shifts from
LARGEST_GROUP = 32

# What brings a vector to a length of 16384 * 256, for each 64 of its estimated length.
SCALES = 720
.assert SCALES <= TABLE_WORDS, "phase extraction needs larger look-up tables"

.data
.align 4
scale_table:
    .for entry, 0, SCALES
        .half min(65535, 2 * 68157 // (2 * entry + 1))
    .endfor
sums:               .space 8 * SUMS
mean_weight:        .word 0                 # of each frame, / 65536
sampling_group:     .word 0
typical_level:      .word 0                 # of the pixels with fringes
is_faint:           .word 0                 # they span under a quarter of that

# weigh_frames writes these.
weights:            .space VECTOR_BYTES * MAX_FRAMES    # of each frame in p and q, / 65536
mean_weights:       .space VECTOR_BYTES     # of p and q in A
lost_bits:          .word 0
.text

.procedure sum_of(scalar number) -> scalar value
    address = sums + 8 * number
    set value, wide_to_real(lw(address), lw(address + 4))
.endprocedure

.procedure prepare_array
    call fill_tables(scale_table, SCALES)
    call clear_bytes(weights, VECTOR_BYTES * MAX_FRAMES)
    sw 65536 // lw(frame_count), mean_weight
    fill 0, LOCAL_END, 0
.endprocedure

# A sum over the frames is one chain, so it is written out for each multiple of four frames.
.function fours_of_frames() = (lw(frame_count) + 3) // 4

# Out: RANGES and MEANS.
.procedure read_pixels(scalar buffer)
    .vector lowest(RUN_PIXELS), highest(RUN_PIXELS)
    .scalar level
    .for k, 0, RUN_PIXELS
        vmov lowest(k), [buffer + k]
        vmov highest(k), lowest(k)
    .endfor
    set level, buffer
    repeat.plain lw(frame_count) - 1, 2
        set level, level + RUN_PIXELS
        .for k, 0, RUN_PIXELS
            vmin.u lowest(k), lowest(k), [level + k]
            vmax.u highest(k), highest(k), [level + k]
        .endfor
    end
    .for k, 0, RUN_PIXELS
        vsub [RANGES + k], highest(k), lowest(k)
    .endfor

    .region levels, 0
    .region means, MEANS
    each = lw(mean_weight)
    .for fours, 1, MAX_FRAMES / 4 + 1
        if fours_of_frames() == fours
            for.plain k, 0, RUN_PIXELS
                first = [levels + buffer + k]
                vpassb.u.mul.r.h acc, v0, first, each
                .for frame, 1, 4 * fours
                    vpassb.u.mac.h frame == 4 * fours - 1 ? [means + k] : acc, v0, [first + RUN_PIXELS * frame], each
                .endfor
            end
        end
    .endfor
.endprocedure

# Out: DEVIATIONS and HALVES. A pixel counts if it spans `least`.
.procedure take_deviations(scalar buffer, least)
    .vector mean(RUN_PIXELS), half(RUN_PIXELS)
    .scalar level, deviation
    .region levels, 0
    .region deviations, DEVIATIONS
    .for k, 0, RUN_PIXELS
        vmov mean(k), [MEANS + k]
        vcmp.u [RANGES + k], least
        vsel.lt half(k):[HALVES + k], v0, 32768
    .endfor
    set level, buffer
    set deviation, 0
    repeat.plain lw(frame_count), 3
        .for k, 0, RUN_PIXELS
            vsub.u.mul.cu.h [deviations + deviation + k], [levels + level + k], mean(k), half(k)
        .endfor
        set level, level + RUN_PIXELS
        set deviation, deviation + RUN_PIXELS
    end
.endprocedure

.macro magnitude result, value
    .vector negative
    vsub.s negative, v0, value
    vmax result, value, negative
.endmacro

# Out: the planes P and Q.
.procedure weigh_deviations
    .region deviations, DEVIATIONS
    .region fitted, FEATURES
    .for fours, 1, MAX_FRAMES / 4 + 1
        if fours_of_frames() == fours
            for.plain k, 0, RUN_PIXELS
                .for axis, P, Q + 1
                    .for frame, 0, 4 * fours
                        deviation = [deviations + k + RUN_PIXELS * frame]
                        weight = lw(weights + VECTOR_BYTES * frame + 4 * axis)
                        .if frame == 0
                            vpassb.mul.r.h acc, v0, deviation, weight
                        .else
                            target = frame == 4 * fours - 1 ? [fitted + k + RUN_PIXELS * axis] : acc
                            vpassb.mac.h.s target, v0, deviation, weight
                        .endif
                    .endfor
                .endfor
            end
        end
    .endfor
.endprocedure

# Out: the planes P, Q and B; COSINES and SINES, which are (p, q) at a length of 32768. A table and two steps of
# Newton's method bring it there.
.procedure fit_pixels
    .region fitted, plane(P)
    .region modulations, plane(B)
    .region directions, COSINES
    call weigh_deviations
    for k, 0, RUN_PIXELS
        .vector cosine, sine, across, along, length, part, scale
        p = [fitted + k]
        q = [fitted + k + RUN_PIXELS]
        vmov cosine, p
        vmov sine, q
        magnitude across, cosine
        magnitude along, sine
        vmin.mul.h part, across, along, 26214
        vmax length, across, along
        vadd length, length, part
        vcmp.u length, 1024
        vmul.lt length, length, 32
        vmul.lt cosine, cosine, 32
        vmul.lt sine, sine, 32
        vsrl length, length, 6
        lut length
        cdpe scale
        vmul.u.r.m cosine, scale, cosine
        vmul.u.r.m sine, scale, sine
        .for step, 0, 2
            .vector square, half_factor
            vadd.mul.r.h acc, cosine, cosine, cosine
            vadd.mac.h square, sine, sine, sine
            vsub.mul half_factor, square, 3 * 8192, -2
            vadd.u.mul.r.h cosine, half_factor, half_factor, cosine
            vadd.u.mul.r.h sine, half_factor, half_factor, sine
        .endfor
        vadd.s cosine:[directions + k], cosine, cosine
        vadd.s sine:[directions + k + RUN_PIXELS], sine, sine
        vadd.mul.r.h acc, p, p, cosine
        vadd.mac.h.s [modulations + k], q, q, sine
    end
.endprocedure

# The first three sums are of the range times itself, 1 and the mean, all levels being in units of 16.
.procedure sum_tile_ranges
    .for k, 0, RUN_PIXELS
        vsrl [plane(0) + k], [RANGES + k], 4
        vmov [plane(1) + k], 1
        vsrl [plane(2) + k], [MEANS + k], 4
    .endfor
    call add_to_sums(plane(0), plane(0), 0, 3)
.endprocedure

# Each pixel counts by its range, so those without fringes hardly do. Fails if all are too faint.
.procedure measure_ranges -> scalar succeeds
    call walk_tiles(SUM_RANGES, 1)
    call collect_totals(TOTALS, sums, 3)
    scale = reciprocal(sum_of(1))
    mean_range = times(sum_of(0), scale)
    chosen = to_whole(times(mean_range, real(16 * 0.4))) + 1
    set succeeds, chosen >= lw(faintest_range)
    if succeeds
        sw lw(given_range), least_range
        if lw(given_range) == 0
            sw chosen, least_range
        end
        sw 16 * to_whole(times(sum_of(2), scale)), typical_level
        sw 10 * chosen < lw(typical_level), is_faint
        with_fringes = to_whole(times(sum_of(1), reciprocal(mean_range)))
        least_group = (padded_pixels() >> 21) + 1
        sw max(least_group, min(with_fringes // ENOUGH_PIXELS, LARGEST_GROUP)), sampling_group
    end
.endprocedure

# Adds the products of one plane with `count` others to the sums from `number` on.
.procedure add_to_sums(scalar factors, others, number, count)
    add_products factors, others, RUN_PIXELS, total_of(number), count
.endprocedure

# Out: the planes ONE to YY, for the tile that starts at `pixel`.
.procedure place_pixels(scalar pixel)
    .region halves, HALVES
    .region placed, plane(ONE)
    .vector run, row, product, x, y
    runs = runs_in_row()
    first_run = pixel // RUN_PIXELS
    # The quotient by a rounded reciprocal may be one too small.
    vadd run, id, first_run % runs
    vmul.h row, run, 65536 // runs
    vmul product, row, runs
    vsub run, run, product
    vcmp run, runs
    vsub.ge run, run, runs
    vadd.ge row, row, 1

    x_step = 65535 // lw(width)
    vmul x, run, RUN_PIXELS
    vsub.mul x, x, lw(width) // 2, x_step
    vadd.mul y, row, first_run // runs - lw(height) // 2, 65535 // lw(height)
    for k, 0, RUN_PIXELS
        .vector half, own_x, own_y
        .function own(feature) = [placed + k + RUN_PIXELS * (feature - ONE)]
        vmov half, [halves + k]
        vsrl own(ONE), half, 1
        vmul.cu.h own_x:own(X), x, half
        vmul.cu.h own_y:own(Y), y, half
        vadd.mul.h own(XX), own_x, own_x, own_x
        vadd.mul.h own(XY), own_x, own_x, own_y
        vadd.mul.h own(YY), own_y, own_y, own_y
        vadd x, x, x_step
    end
.endprocedure

# Out: the planes P2, Q2 and A.
.procedure derive_features
    .region known, 0
    .region derived, 0
    gain = 65536 >> lw(lost_bits)
    typical = lw(typical_level)
    p_weight = lw(mean_weights)
    q_weight = lw(mean_weights + 4)
    for k, 0, RUN_PIXELS
        .vector p, q, cosine, sine, half, level
        vmov p, [known + k + plane(P)]
        vmov q, [known + k + plane(Q)]
        vmov cosine, [known + k + COSINES]
        vmov sine, [known + k + SINES]
        vadd.mul.r.h acc, p, p, cosine
        vsub.mac acc, v0, q, sine
        vsub.mac.h.s [derived + k + plane(P2)], v0, q, sine
        vadd.mul.r.h acc, p, p, sine
        vadd.mac.h.s [derived + k + plane(Q2)], q, q, cosine
        vmov half, [known + k + HALVES]
        vsub.u.mul.cu.h level, [known + k + MEANS], typical, half
        vmul.r.h acc, level, gain
        vmac acc, p, p_weight
        vmac.h.s [derived + k + plane(A)], q, q_weight
    end
.endprocedure

# The sums among ONE to YY never change, so only the first pass makes them.
.function changing_features() = ONE + (ORDER - ONE) * (lw(iterations) < 1)

.procedure sum_tile_products(scalar buffer, pixel)
    call take_deviations(buffer, lw(least_range))
    call fit_pixels
    call derive_features
    call place_pixels(pixel)
    call add_to_sums(plane(P), DEVIATIONS, WITH_P, lw(frame_count))
    call add_to_sums(plane(Q), DEVIATIONS, WITH_Q, lw(frame_count))
    for frame, 0, lw(frame_count)
        deviations = DEVIATIONS + RUN_PIXELS * frame
        call add_to_sums(deviations, deviations, WITH_ITSELF + frame, 1)
    end
    for i, 0, changing_features()
        call add_to_sums(plane(i), plane(i), feature_sum(i, i), ORDER - i)
    end
.endprocedure

.procedure sum_products
    stage fit
    call walk_tiles(SUM_PRODUCTS, lw(sampling_group))
    stage solve
    rows = changing_features()
    call collect_totals(TOTALS, sums, feature_sum(rows, rows))
.endprocedure

# Out: OUTPUT. Up to 45 degrees, the polynomial is within 0.00003 of the arc sine.
.procedure find_tile_phases(scalar buffer)
    .region known, 0
    .region output, OUTPUT
    call take_deviations(buffer, 0)
    call fit_pixels
    gain = 2 << lw(lost_bits)
    least = lw(least_range)
    for k, 0, RUN_PIXELS
        .vector cosine, sine, across, along, side, side_squared, angle
        vmov cosine, [known + k + COSINES]
        vmov sine, [known + k + SINES]
        magnitude across, cosine
        magnitude along, sine
        vmin.mul side, across, along, 2
        vmul.u.cu.r.h side_squared, side, side
        vmul.u.r.h angle, side_squared, 1215
        vadd.mul.cu.r.h angle, angle, 435, side_squared
        vadd.mul.cu.r.h angle, angle, 1792, side_squared
        vadd.mul.cu.r.h angle, angle, 10428, side
        vcmp across, along
        vsub.mul.lt angle, angle, 0x4000, -1
        vcmp cosine, 0
        vsub.mul.lt angle, angle, 0x8000, -1
        vcmp sine, 0
        vsub.ge angle, v0, angle
        vmov [output + k], angle
        vmul.us [output + k + RUN_PIXELS], [known + k + plane(B)], gain
        vcmp.u [known + k + RANGES], least
        vsel.lt [output + k + 2 * RUN_PIXELS], v0, 1
    end
.endprocedure
