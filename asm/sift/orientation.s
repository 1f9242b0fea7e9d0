# Gives each point the angles of up to four peaks in its histogram of gradient directions.
# In:  $v0 points in second_list.
# Out: $v0 features without descriptors, in first_list if they fit.

.include "window.inc"

ORIENTATION_SPREAD = 1.5                    # sigmas
DIRECTIONS = 36
SMOOTHING_PASSES = 6
MAX_PEAKS = 4

# A sample falls between two bins. Adding all of it to the lower one, and its upper share beside that, takes one index.
DIRECTION_TOTALS = HISTOGRAM
DIRECTION_SHARES = DIRECTION_TOTALS + DIRECTIONS + 1
# These repeat their ends, as the histogram is a circle.
DIRECTION_BINS = DIRECTION_SHARES + DIRECTIONS + SMOOTHING_PASSES
SMOOTH_BINS = DIRECTION_BINS + DIRECTIONS + SMOOTHING_PASSES + 1
PEAK_LINKS = SMOOTH_BINS + DIRECTIONS + 2

.data
.align 4
orientation_link:
    .word 0
orientation_window:
    .word clear_directions, add_directions, find_peaks, orientation_shapes, steps_factor(ORIENTATION_SPREAD)
orientation_shapes:
    window_shapes 3 * ORIENTATION_SPREAD, 0
.text

.routine orient_points
    stage orientation
    sw $ra, orientation_link
    sw $zero, appended_count
    lw $t0, first_list
    sw $t0, current_list
    la $a0, orientation_window
    jal walk_windows
    lw $a1, second_list
    lw $ra, orientation_link
    jr $ra
    lw $v0, appended_count
.endroutine

pending_bin = v1
pending_amount = v2

.routine clear_directions
    clear_local $s5, DIRECTION_TOTALS, 2 * DIRECTIONS + 1
    vmov pending_bin, 0                     || jr $ra
    vmov pending_amount, 0
.endroutine

# 13 cycles a sample. Each pass reads one sample and adds the one before.
.routine add_directions
    fraction = v3
    length = v4
    angle = v18
    weight = v19
    total = [DIRECTION_TOTALS + pending_bin]
    share = [DIRECTION_SHARES + pending_bin]

    loop row_samples, done
    vand angle, [sample_pointer], ANGLE_MASK
    vmul.u.r.h weight, [weight_pointer], row_weight     || addiu weight_pointer, weight_pointer, 1
    vand length, [sample_pointer], MAGNITUDE_MASK       || addiu sample_pointer, sample_pointer, 1
    vadd total, pending_amount, total
    vmul.r.h.cu acc, pending_amount, fraction
    vmac.h share, share, 65536
    vmul.u.h pending_bin, angle, DIRECTIONS
    vmul fraction, angle, DIRECTIONS
    vmul.r.m pending_amount, weight, length
done:
    return_from $ra
.endroutine

# The taps of that many passes of a 3-tap box.
.function box(k, n) = n == 0 ? k == 0 : box(k - 1, n - 1) + box(k, n - 1) + box(k + 1, n - 1)

# Out: SMOOTH_BINS; highest_bin.
highest_bin = v18
.routine smooth_directions
    bin = $s5
    unit = 65536 // pow(3, SMOOTHING_PASSES)

    vmov [DIRECTION_SHARES - 1], [DIRECTION_SHARES + DIRECTIONS - 1]    || li $t0, DIRECTIONS
    vmov highest_bin:[SMOOTH_BINS - 1], 0                               || li bin, 0
    loop $t0, shared
    vsub acc, [bin + DIRECTION_TOTALS], [bin + DIRECTION_SHARES]
    vmac [bin + DIRECTION_BINS], [bin + DIRECTION_SHARES - 1], 1        || addiu bin, bin, 1
shared:
    .for k, 0, SMOOTHING_PASSES
        vmov [DIRECTION_BINS + DIRECTIONS + k], [DIRECTION_BINS + k]
    .endfor
    .for k, -SMOOTHING_PASSES, 0
        vmov [DIRECTION_BINS + k], [DIRECTION_BINS + DIRECTIONS + k]
    .endfor

    centre = [bin + DIRECTION_BINS]
    li bin, 0
    loop $t0, smoothed
    vmul.u.r.h acc, centre, unit * box(0, SMOOTHING_PASSES)
    .for k, 1, SMOOTHING_PASSES + 1
        result = k == SMOOTHING_PASSES ? [bin + SMOOTH_BINS] : acc
        vadd.u.mac.h result, [centre - k], [centre + k], unit * box(k, SMOOTHING_PASSES)
    .endfor
    vmax highest_bin, [bin + SMOOTH_BINS - 1], highest_bin              || addiu bin, bin, 1
smoothed:
    vmax highest_bin, [SMOOTH_BINS + DIRECTIONS - 1], highest_bin
    vmov [SMOOTH_BINS + DIRECTIONS], [SMOOTH_BINS]                      || jr $ra
    vmov [SMOOTH_BINS - 1], [SMOOTH_BINS + DIRECTIONS - 1]
.endroutine

# Appends a copy of the point for each of its peaks.
.routine find_peaks
    link = $t9
    bin = $s5
    lowest_peak = v5
    top = v6
    .function peak(k) = v(1 + k)            # its bin, or DIRECTIONS for none

    move link, $ra
    call smooth_directions

    # Chain the peaks from the last bin down, so that the list starts with the first.
    vmul.r.h lowest_peak, highest_bin, round(0.8 * 65536)   || li $t0, DIRECTIONS
    vmov peak(0):[PEAK_LINKS + DIRECTIONS], DIRECTIONS      || li bin, DIRECTIONS - 1
    vmov [PEAK_LINKS + DIRECTIONS + 1], DIRECTIONS          || loop $t0, chained
    vgate top, [bin + SMOOTH_BINS], [bin + SMOOTH_BINS + 1]
    smdslgt top, lowest_peak
    ands top, [bin + SMOOTH_BINS - 1]
    vsel.le peak(0):[bin + PEAK_LINKS], peak(0), bin        || addiu bin, bin, -1
chained:

    # The top of the parabola is rise / (rise + fall) of the way across the bin.
    .for k, 0, MAX_PEAKS
        here = [SMOOTH_BINS + peak(k)]
        .if k + 1 < MAX_PEAKS
            vmov peak(k + 1), [PEAK_LINKS + 1 + peak(k)]
        .endif
        vmov acc, here
        vmac numerator(k), [here - 1], -1
        vmac acc, here, 1
        vmac denominator(k), [here + 1], -1
    .endfor
    call divide
    vmov read_out_value, 0
    .for k, 0, MAX_PEAKS
        vmul.u.r.h quotient(k), quotient(k), 65536 / 32
        vmul numerator(k), peak(k), 1024
        vcmp peak(k), DIRECTIONS
        vmov.lt read_out_value, (k + 1) * RECORD_WORDS
    .endfor
    .for k, 0, MAX_PEAKS
        vadd quotient(k), quotient(k), numerator(k)
    .endfor

    dmawait 0
    li $t0, RECORD_WORDS
    li bin, 0
    loop $t0, copied
    .for k, 0, MAX_PEAKS
        vmov [bin + OUTPUT + k * RECORD_WORDS], [bin + RECORD]  || addiu bin, bin, k == MAX_PEAKS - 1
    .endfor
copied:
    .for k, 0, MAX_PEAKS
        vsub.u.mul.r.h [OUTPUT + k * RECORD_WORDS + POINT_ANGLE], quotient(k), 512, round(65536 * 64 / DIRECTIONS)
    .endfor
    li $a0, OUTPUT
    j append_records
    move $ra, link
.endroutine
