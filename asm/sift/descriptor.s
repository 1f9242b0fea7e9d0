# Sums each feature's gradients into 4 x 4 x 8 bins in its own frame, and writes its record.

.include "normalise.s"
.include "window.s"

CELL_SIGMAS = 3
SPREAD_CELLS = 2
REACH_CELLS = 3                             # further out, only the far tips of the corner cells' weights remain
SPARSE_SCALE = 160                          # from here on, gradients are so smooth that every other sample will do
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
    window_shapes REACH_CELLS * CELL_SIGMAS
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

# A sparse window has only the samples whose i + j is even, at twice the weight. The others get column weights of 0,
# and `skip` is 1 if the whole batch can pass over them.
.procedure thin_windows -> scalar skip
    .assert SPARSE_SCALE % (1 << CLASS_SHIFT) == 0, "a scale class must be all sparse or all dense"
    .vector is_dense
    vmov is_dense, 1
    vcmp [this_point + point.scale], SPARSE_SCALE
    vmov.ge is_dense, 0
    vmul.ge peak_weight, peak_weight, 2
    vfirst.ge                               # the first point is in the lowest class
    .region even_rows, COLUMN_WEIGHTS
    .region odd_rows, ODD_ROW_WEIGHTS
    for.plain i, -window_radius & -2, window_radius + 1, 2
        vmul [odd_rows + i], [even_rows + i], is_dense
        vmov [odd_rows + i + 1], [even_rows + i + 1]
        vmul [even_rows + i + 1], [even_rows + i + 1], is_dense
    end
    pop skip
    sltiu skip, skip, 1
.endprocedure

# Splits a sample between the two rows of cells around it, and finds its bin in the first cell.
.macro split_sample gradient, column_weight
    .vector weight, length, direction, eighths
    vmul.u.r.h weight, column_weight, row_weight
    vand length, gradient, MAGNITUDE_MASK
    vsub.mac direction, angle, gradient, 1  # with the length added back
    vgate.mul.r.m eighths, weight, least_weight, length
    vor.mul.r.h.cu minus_above, cell_row, -CELL_UNIT, eighths
    vand.mul.r.h.cu below, cell_row, CELL_UNIT - 1, eighths

    vmul column_fraction, cell_column, CELLS_IN_RANGE
    vmul.u bin_fraction, direction, CELL_BINS
    vand.u.mac acc, cell_row, 65536 - CELL_UNIT, CELLS_IN_RANGE * CELL_ROW_WORDS
    vand.u.mac.h bin, cell_column, 65536 - CELL_UNIT, CELLS_IN_RANGE * CELL_WORDS
.endmacro

# Adds sign * amount to `cell` and the one on its right. `.mcc` adds the rounded product before it.
.macro add_to_row cell, amount, sign
    right_cell = [cell + CELL_WORDS]
    .vector minus_right
    .if sign > 0
        vsub.mul.r.h.cu minus_right, zero, amount, column_fraction
        vadd.mcc cell, amount, cell, 1
        vadd.mul.r.h.cu acc, minus_right, amount, bin_fraction
    .else
        vmul.r.h.cu minus_right, amount, column_fraction
        vsub.mcc cell, amount, cell, -1
        vsub.mul.r.h.cu acc, minus_right, amount, bin_fraction
    .endif
    vmcc [cell + CELL_BINS], [cell + CELL_BINS], 1
    vsub.mul right_cell, minus_right, right_cell, -1
    vsub.mul.r.h.cu acc, zero, minus_right, bin_fraction
    vmcc [right_cell + CELL_BINS], [right_cell + CELL_BINS], 1
.endmacro

.macro add_sample
    add_to_row [all_cells + bin], minus_above, -1
    add_to_row [all_cells + CELL_ROW_WORDS + bin], below, 1
.endmacro

# With `skip`, a row starts at the first sample that it keeps.
.macro plan_row half_width, samples, row, skip
    set half_width, half_width_of(row)
    set half_width, half_width - ((half_width + row) & skip)
    set samples, (2 * half_width >> skip) + 1
.endmacro

# A sample is added while the next is split, even if that is in another row: rows are too short to pipeline alone.
.procedure sum_cells(scalar skip, vector along, across, middle_column, middle_row)
    .vector angle, least_weight, column_step, row_step
    .vector minus_above, below, column_fraction, bin, bin_fraction
    .scalar weights, half_width, samples
    set weights, COLUMN_WEIGHTS + (row_number & 1) * (ODD_ROW_WEIGHTS - COLUMN_WEIGHTS)
    stride = skip + 1
    vmov angle, [this_point + point.angle]
    weight_at least_weight, REACH_CELLS / SPREAD_CELLS
    vmul column_step, along, stride
    vmul row_step, across, -stride
    vmov minus_above, 0
    vmov below, 0
    vmov column_fraction, 0
    vmov bin, 0
    vmov bin_fraction, 0
    plan_row half_width, samples, row_number, skip
    do
        do
            .vector row_weight, cell_row, cell_column
            .scalar sample, column
            weigh_row row_weight
            set sample, row_middle - half_width
            set column, weights - half_width
            set weights, weights ^ (COLUMN_WEIGHTS ^ ODD_ROW_WEIGHTS)
            vmov acc, middle_row
            vmac acc, along, row_number
            vmac cell_row, across, half_width
            vmov acc, middle_column
            vmac acc, across, row_number
            vsub.mac cell_column, zero, along, half_width
            next_row
            .region gradient, [sample]
            .region column_weight, [column]
            repeat.plain samples, 1
                plan_row half_width, samples, row_number, skip  # the next row, in scalar slots that are idle
                add_sample
                split_sample gradient, column_weight
                vadd cell_row, cell_row, row_step
                vadd cell_column, cell_column, column_step
                set sample, sample + stride
                set column, column + stride
            end
        until row_number == chunk_end
        call next_chunk
    until row_number > window_radius
    add_sample
.endprocedure

# Collects the 128 bins in `values`. They are halved, so that their norm fits 16 bits.
.procedure gather_cells -> vector squares(2)
    .scalar value
    vmov squares(0), 0
    vmov squares(1), 0
    set value, 0
    for row, 0, CELLS * CELL_ROW_WORDS, CELL_ROW_WORDS
        for.plain cell, row, row + CELLS * CELL_WORDS, CELL_WORDS
            .vector gathered(CELL_BINS)
            totals = [inner_cells + cell]
            shares = [totals + CELL_BINS]
            .for bin, 0, CELL_BINS
                vsub.u.mul.r.h acc, [totals + bin], [shares + bin], 32768
                vmac.u.h gathered(bin):[values + value + bin], [shares + (bin + CELL_BINS - 1) % CELL_BINS], 32768
            .endfor
            add_squares squares, gathered, CELL_BINS
            set value, value + CELL_BINS
        end
    end
.endprocedure

.procedure describe_features(scalar list, count, results)
    stage descriptors
    call start_windows(list, count, descriptor_shapes)
    while has_windows()
        .vector inverse_sigma, x_fraction, y_fraction, along, across, column, row, squares(2)
        .scalar skip
        call inverse_sigma, x_fraction, y_fraction, open_window(steps_factor(SPREAD_CELLS * CELL_SIGMAS))
        call along, across, column, row, place_cells(inverse_sigma, x_fraction, y_fraction)
        call clear_cells
        call skip, thin_windows()
        call sum_cells(skip, along, across, column, row)
        call squares, gather_cells()
        call normalise_descriptor(squares)
        if lw(root_sift) != 0
            call take_roots
        end

        await_last_results
        .for word, 0, feature.descriptor
            vmov [OUTPUT + word], word < feature.reserved ? [this_point + word] : 0
        .endfor
        call pack_descriptor
        whole_records batch_size, feature.WORDS
        dmastore results, OUTPUT
        set results, results + batch_size * feature.BYTES
        dmawait 1                           # for the next batch's chunk
    end
.endprocedure
