# Gives each point the angles of up to four peaks in its histogram of gradient directions.

.include "lib/pe_math.inc"
.include "window.s"

ORIENTATION_SPREAD = 1.5                    # sigmas
ORIENTATION_REACH = 4                       # further out, 3% of the Gaussian remains
ORIENTATION_SLACK = 0.5                     # the Gaussian is around the point
DIRECTIONS = 36
SMOOTHING_PASSES = 6
MAX_PEAKS = 4

# A sample falls between two bins. Adding all of it to the lower one, and its upper share beside that, takes one index.
.region direction_totals, HISTOGRAM
.region direction_shares, [direction_totals + DIRECTIONS + 1]
# These repeat their ends, as the histogram is a circle.
.region direction_bins, [direction_shares + DIRECTIONS + SMOOTHING_PASSES]
.region smooth_bins, [direction_bins + DIRECTIONS + SMOOTHING_PASSES + 1]
.region peak_links, [smooth_bins + DIRECTIONS + 2]

.data
orientation_shapes:
    window_shapes ORIENTATION_REACH, ORIENTATION_SLACK, CLASSES
.text

# Writes the weights along one axis around the local address `middle`.
.procedure weigh_axis(scalar middle, vector pixel, offset, size, sample_steps)
    .vector place, places, fraction, distance, opposite
    locate_middle place, places, fraction, pixel, offset, size
    vsra opposite, fraction, 8
    vadd opposite, opposite, window_radius * 256
    vsub distance, zero, opposite
    vsub place, place, window_radius
    .scalar weight
    set weight, middle - window_radius
    repeat window_width, 5
        .vector steps, bell
        vmax.mul.r.h steps, distance, opposite, sample_steps
        vmin steps, steps, BELL_END
        lut steps
        cdpe bell
        weight_in_map [weight], bell, place, places
        vadd distance, distance, 256
        vsub opposite, opposite, 256
        vadd place, place, 1
        set weight, weight + 1
    end
.endprocedure

.macro add_direction
    vmul.r.h.cu acc, amount, fraction
    vmcc [direction_shares + bin], [direction_shares + bin], 1
    vadd [direction_totals + bin], amount, [direction_totals + bin]
.endmacro

# A sample is added while the next is weighed, even if that is in another row: rows are too short to pipeline alone.
.procedure sum_directions
    .vector least_weight, angle_mask, length_mask, amount, bin, fraction
    .scalar half_width, samples
    weight_at least_weight, ORIENTATION_REACH / ORIENTATION_SPREAD
    vmov angle_mask, ANGLE_MASK
    vmov length_mask, MAGNITUDE_MASK
    vmov amount, 0
    vmov bin, 0
    vmov fraction, 0
    for.plain word, 0, DIRECTIONS
        vmov [direction_totals + word], 0
        vmov [direction_shares + word], 0
    end
    plan_row half_width, samples
    do
        .vector row_weight
        .scalar sample, column
        weigh_row row_weight
        set sample, row_middle - half_width
        set column, -half_width
        next_row
        .region gradient, [sample]
        .region column_weight, [column + COLUMN_WEIGHTS]
        repeat.plain samples, 1
            .vector weight, length
            add_direction
            vpassb.mul.u.r.h weight, zero, column_weight, row_weight || route gradient
            vand.mul length, length_mask, rr, 65536 / 2048
            vand.u.mul.h bin, angle_mask, rr, DIRECTIONS
            vand.mul fraction, angle_mask, rr, DIRECTIONS
            vgate.mul.r.h amount, weight, least_weight, length
            set sample, sample + 1
            set column, column + 1
        end
        plan_row half_width, samples
    until row_number == chunk_end
    add_direction
.endprocedure

# The taps of that many passes of a 3-tap box.
.function box(k, n) = n == 0 ? k == 0 : box(k - 1, n - 1) + box(k, n - 1) + box(k + 1, n - 1)

.procedure smooth_directions -> vector highest
    vmov [direction_shares - 1], [direction_shares + DIRECTIONS - 1]
    for.plain bin, 0, DIRECTIONS
        vsub acc, [direction_totals + bin], [direction_shares + bin]
        vmac [direction_bins + bin], [direction_shares + bin - 1], 1
    end
    for.plain bin, 0, SMOOTHING_PASSES
        vmov [direction_bins + DIRECTIONS + bin], [direction_bins + bin]
        vmov [direction_bins - SMOOTHING_PASSES + bin], [direction_bins + DIRECTIONS - SMOOTHING_PASSES + bin]
    end

    .function tap(k) = 65536 // pow(3, SMOOTHING_PASSES) * box(k, SMOOTHING_PASSES)
    vmov highest, 0
    for bin, 0, DIRECTIONS
        .vector smooth
        centre = [direction_bins + bin]
        both = smooth:[smooth_bins + bin]
        vmul.u.r.h acc, centre, tap(0)
        .for k, 1, SMOOTHING_PASSES + 1
            vadd.u.mac.h k == SMOOTHING_PASSES ? both : acc, [centre - k], [centre + k], tap(k)
        .endfor
        vmax highest, highest, smooth
    end
    vmov [smooth_bins + DIRECTIONS], [smooth_bins]
    vmov [smooth_bins - 1], [smooth_bins + DIRECTIONS - 1]
.endprocedure

.procedure find_peaks(vector highest) -> vector peaks, angle(MAX_PEAKS)
    .vector peak(MAX_PEAKS)                 # its bin, or DIRECTIONS for none
    .vector lowest_peak

    # Chain the peaks from the last bin down, so that the chain starts with the first.
    vmul.r.h lowest_peak, highest, round(0.8 * 65536)
    vmov peak(0):[peak_links + DIRECTIONS], DIRECTIONS
    vmov [peak_links + DIRECTIONS + 1], DIRECTIONS
    .scalar bin
    set bin, DIRECTIONS - 1
    repeat DIRECTIONS
        .vector top
        vgate top, [smooth_bins + bin], [smooth_bins + bin + 1]
        vcmp top, lowest_peak
        ands top, [smooth_bins + bin - 1]
        vsel.le peak(0):[peak_links + bin], peak(0), bin
        set bin, bin - 1
    end
    .for k, 1, MAX_PEAKS
        vmov peak(k), [peak_links + 1 + peak(k - 1)]
    .endfor

    # The top of the parabola is rise / (rise + fall) of the way across the bin.
    .vector rise(MAX_PEAKS), rise_and_fall(MAX_PEAKS), way(MAX_PEAKS)
    vmov peaks, 0
    .for k, 0, MAX_PEAKS
        here = [smooth_bins + peak(k)]
        vmov acc, here
        vmac rise(k), [here - 1], -1
        vmac acc, here, 1
        vmac rise_and_fall(k), [here + 1], -1
        vcmp peak(k), DIRECTIONS
        vmov.lt peaks, k + 1
    .endfor
    divide way, rise, rise_and_fall, MAX_PEAKS
    .for k, 0, MAX_PEAKS
        .vector position                    # bins / 1024
        vmul.u.r.h acc, way(k), 65536 / 32
        vmcc position, peak(k), 1024
        vsub.u.mul.r.h angle(k), position, 512, round(65536 * 64 / DIRECTIONS)
    .endfor
.endprocedure

# Appends a copy of each point for each of its angles to a list of `before` records, or only counts them if it is full.
.procedure append_features(vector peaks, angle(MAX_PEAKS), scalar list, before) -> scalar after
    await_last_results
    for.plain word, 0, RECORD_WORDS
        .for k, 0, MAX_PEAKS
            vmov [OUTPUT + k * RECORD_WORDS + word], [this_point + word]
        .endfor
    end
    .for k, 0, MAX_PEAKS
        vmov [OUTPUT + k * RECORD_WORDS + point.angle], angle(k)
    .endfor

    .vector words, turn
    .scalar added, cursor, place, one_pe
    vcmp id, batch_size
    vmov.lt sum, peaks
    vsel.lt.mul words, peaks, 0, RECORD_WORDS
    pop added
    set after, before + added
    if after > lw(list_capacity)
        dmawait 0
        return
    end
    start_asking words, turn
    single_row 0
    set cursor, list + before * RECORD_BYTES
    set place, OUTPUT
    set one_pe, ONE_PE
    repeat.compact PES, PES                 # empty transfers too, as the wait below counts them
        .scalar length
        pop length
        ask_next_pe words, turn
        dmaset LENGTH, length
        dmastore cursor, place
        set cursor, cursor + 2 * length
        set place, place + one_pe
    end
    stop_asking
    dmawait 2 * PES                         # for the next batch's records and plan, which came before its chunk
.endprocedure

# A batch takes about as long to arrive as to sum, so the next is requested before this one's chunk is there. The last
# batch's features lie between the two. Every batch but the first is full.
.macro await_chunk
    .assert 2 * radius_of(ORIENTATION_REACH, ORIENTATION_SLACK, CLASSES - 1) + 1 <= sqrt(CHUNK_WORDS), "not one chunk"
    if has_windows()
        dmawait PES + 2 + PES
    else
        dmawait PES
    end
.endmacro

# The features that it leaves at `destination` still lack their descriptors.
.procedure orient_points(scalar source, points, destination) -> scalar features
    stage orientation
    set features, 0
    call start_windows(source, points, orientation_shapes, 0, SINE_ENTRIES)
    while has_windows()
        .vector inverse_sigma, steps, highest, peaks, angle(MAX_PEAKS)
        call inverse_sigma, steps, open_window(steps_factor(ORIENTATION_SPREAD))
        call request_chunk
        call weigh_axis(COLUMN_WEIGHTS, own(point.x), own(point.x_offset), own(point.map_width), steps)
        call weigh_axis(ROW_WEIGHTS, own(point.y), own(point.y_offset), own(point.map_height), steps)
        await_chunk
        call sum_directions
        call highest, smooth_directions()
        call peaks, angle, find_peaks(highest)
        call features, append_features(peaks, angle, destination, features)
    end
    dmawait 0
.endprocedure
