# Sums each feature's gradients into 4 x 4 x 8 bins in its own frame, and writes its record.

.include "normalise.s"
.include "window.s"

CELL_SIGMAS = 3
SPREAD_CELLS = 2
REACH_CELLS = 3                             # further out, only the far tips of the corner cells' weights remain
CELL_UNIT = 8192                            # so a 16-bit coordinate wraps around 8 cells
CELLS_IN_RANGE = 65536 / CELL_UNIT

# A cell has the totals of its bins, then their upper shares, as in orientation.s. Two unused cells on every side take
# what falls outside, with no test; those at the end of a row of cells also start the next.
CELLS = 4
CELL_BINS = 8
OUTER_CELLS = 2
CELL_WORDS = 2 * CELL_BINS
CELL_ROW_WORDS = (CELLS + OUTER_CELLS) * CELL_WORDS
.region all_cells, HISTOGRAM
inner_cells = [all_cells + OUTER_CELLS * (CELL_ROW_WORDS + CELL_WORDS)]
.assert CELLS_IN_RANGE * (CELL_ROW_WORDS + CELL_WORDS) + CELL_WORDS <= HISTOGRAM_WORDS, "the cells do not fit"

.data
descriptor_shapes:
    window_shapes REACH_CELLS * CELL_SIGMAS, 1
.text

# result = scale * sin(angle) / 2, with the angle rounded to 256 steps a quadrant.
.macro scaled_sine result, angle, scale
    .vector in_half, mirrored, entry
    vand in_half, angle, 0x7fff
    vsub.u.mul mirrored, in_half, 0x8000, -1
    vmin.u.mul.r.h acc, in_half, mirrored, 65536 * SINE_STEPS / 0x4000
    vmcc entry, SINE_ENTRIES, 1
    lut entry
    cdpe.mul.r.h result, scale
    vcmp angle, 0
    vsub.mul.r.h.lt result, zero, rr, scale
.endmacro

# How far one sample moves along the feature's direction and across it, and where the middle sample lies, in cells.
.procedure place_cells(vector inverse_sigma, x_fraction, y_fraction) -> vector along, across, middle_column, middle_row
    CENTRE = (OUTER_CELLS + (CELLS - 1) / 2) * CELL_UNIT
    .vector double_step, angle, turned, column_shift, row_shift
    vmul.r.h double_step, inverse_sigma, over_sigma(2 * 2 * CELL_UNIT / CELL_SIGMAS)
    vmov angle, [this_point + point.angle]
    vadd turned, [this_point + point.angle], 0x4000
    scaled_sine along, turned, double_step
    scaled_sine across, angle, double_step
    vmul.r.h acc, x_fraction, along
    vmac.h column_shift, y_fraction, across
    vmul.r.h acc, y_fraction, along
    vsub.mac.h row_shift, zero, x_fraction, across
    vsub.u.mul middle_column, column_shift, CENTRE, -1
    vsub.u.mul middle_row, row_shift, CENTRE, -1
.endprocedure

.procedure clear_cells
    for row, 0, CELLS * CELL_ROW_WORDS, CELL_ROW_WORDS
        for.plain word, row, row + CELLS * CELL_WORDS
            vmov [inner_cells + word], 0
        end
    end
.endprocedure

# Splits a sample between the four cells around it, and finds its bin in the first of them.
.macro split_sample gradient, column_weight
    .vector weight, length, direction, amount, row_fraction, column_fraction, above, below
    vmul.u.r.h weight, column_weight, row_weight
    vand length, gradient, MAGNITUDE_MASK
    vsub.mac direction, angle, gradient, 1
    vgate.mul.r.m amount, weight, least_weight, length

    vmul row_fraction, cell_row, CELLS_IN_RANGE
    vmul column_fraction, cell_column, CELLS_IN_RANGE
    vmul.r.h.cu below, amount, row_fraction
    vsub above, amount, below
    vmul.r.h.cu share(1), above, column_fraction
    vmul.r.h.cu share(3), below, column_fraction
    vsub share(0), above, share(1)
    vsub share(2), below, share(3)

    vmul.u bin_fraction, direction, CELL_BINS
    vand.u.mac acc, cell_row, 65536 - CELL_UNIT, CELLS_IN_RANGE * CELL_ROW_WORDS
    vand.u.mac.h bin, cell_column, 65536 - CELL_UNIT, CELLS_IN_RANGE * CELL_WORDS
.endmacro

.macro add_sample
    .for corner, 0, 4
        total = [all_cells + corner // 2 * CELL_ROW_WORDS + corner % 2 * CELL_WORDS + bin]
        vadd total, share(corner), total
        vmul.r.h.cu acc, share(corner), bin_fraction
        vmcc [total + CELL_BINS], [total + CELL_BINS], 1
    .endfor
.endmacro

# A sample is added while the next is split, even if that is in another row: rows are too short to pipeline alone.
.procedure sum_cells(vector along, across, middle_column, middle_row)
    .vector angle, least_weight, share(4), bin, bin_fraction
    vmov angle, [this_point + point.angle]
    vmul.r.h least_weight, peak_weight, round(65536 * exp(-pow(REACH_CELLS / SPREAD_CELLS, 2) / 2))
    vmov bin, 0
    vmov bin_fraction, 0
    .for corner, 0, 4
        vmov share(corner), 0
    .endfor
    do
        do
            .vector row_weight, cell_row, cell_column
            .scalar half_width, sample, column
            open_row row_weight, half_width
            set sample, row_middle - half_width
            set column, -half_width
            vmov acc, middle_row
            vmac acc, along, row_number
            vmac cell_row, across, half_width
            vmov acc, middle_column
            vmac acc, across, row_number
            vmac cell_column, along, column
            .region gradient, [sample]
            .region column_weight, [column + COLUMN_WEIGHTS]
            repeat.plain 2 * half_width + 1
                add_sample
                split_sample gradient, column_weight
                vsub cell_row, cell_row, across
                vadd cell_column, cell_column, along
                set sample, sample + 1
                set column, column + 1
            end
            next_row
        until row_number == chunk_end
        call next_chunk
    until row_number > window_radius
    add_sample
.endprocedure

# Collects the 128 bins in `values`. They are halved, so that their norm fits 16 bits.
.procedure gather_cells
    .scalar value
    set value, 0
    for row, 0, CELLS * CELL_ROW_WORDS, CELL_ROW_WORDS
        for.plain cell, row, row + CELLS * CELL_WORDS, CELL_WORDS
            totals = [inner_cells + cell]
            shares = [totals + CELL_BINS]
            .for bin, 0, CELL_BINS
                vsub.u.mul.r.h acc, [totals + bin], [shares + bin], 32768
                vmac.u.h [values + value + bin], [shares + (bin + CELL_BINS - 1) % CELL_BINS], 32768
            .endfor
            set value, value + CELL_BINS
        end
    end
.endprocedure

.procedure describe_features(scalar list, count, results)
    stage descriptors
    call start_windows(list, count, descriptor_shapes)
    while has_windows()
        .vector inverse_sigma, x_fraction, y_fraction, along, across, column, row
        call inverse_sigma, x_fraction, y_fraction, open_window(steps_factor(SPREAD_CELLS * CELL_SIGMAS))
        call along, across, column, row, place_cells(inverse_sigma, x_fraction, y_fraction)
        call clear_cells
        call sum_cells(along, across, column, row)
        call gather_cells
        call normalise_descriptor
        if lw(root_sift) != 0
            call take_roots
        end

        dmawait 0
        .for word, 0, feature.descriptor
            vmov [OUTPUT + word], word < feature.reserved ? [this_point + word] : 0
        .endfor
        call pack_descriptor
        whole_records batch_size, feature.WORDS
        dmastore results, OUTPUT
        set results, results + batch_size * feature.BYTES
    end
.endprocedure
