# Sums each feature's gradients into 4 x 4 x 8 bins in its own frame, and writes its record.

.include "normalise.s"
.include "window.s"

CELL_SIGMAS = 3
SPREAD_CELLS = 2
REACH_CELLS = 2.8                           # further out, only the far tips of the corner cells' weights remain
SPARSE_SCALE = 192                          # from level 3 on, gradients are so smooth that every other row will do
CELL_UNIT = 8192                            # so a 16-bit coordinate wraps around 8 cells
CELLS_IN_RANGE = 65536 / CELL_UNIT

# A cell has the totals of its bins, then their upper shares, as in orientation.s. Two unused cells on every side take
# what falls outside, with no test; those at the end of a row of cells also start the next.
CELLS = 4
CELL_BINS = 8
OUTER_CELLS = 2
CELLS_CENTRE = (OUTER_CELLS + (CELLS - 1) / 2) * CELL_UNIT
CELL_WORDS = 2 * CELL_BINS
CELL_ROW_WORDS = (CELLS + OUTER_CELLS) * CELL_WORDS
.region all_cells, HISTOGRAM
inner_cells = [all_cells + OUTER_CELLS * (CELL_ROW_WORDS + CELL_WORDS)]
.assert CELLS_IN_RANGE * (CELL_ROW_WORDS + CELL_WORDS) + CELL_WORDS <= HISTOGRAM_WORDS, "the cells do not fit"

.data
descriptor_shapes:
    window_shapes REACH_CELLS * CELL_SIGMAS, 0, SPARSE_SCALE >> CLASS_SHIFT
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

# Writes the weights of both axes, from a Gaussian around the middle sample. A sparse window has only the even rows, at
# twice the weight. A fraction is the way from the middle sample to the point, / 65536.
.procedure weigh_window(vector sample_steps) -> vector x_fraction, y_fraction
    .assert SPARSE_SCALE % (1 << CLASS_SHIFT) == 0, "a scale class must be all sparse or all dense"
    .vector x, y, places_across, places_down, places_in_odd_rows
    locate_middle x, places_across, x_fraction, own(point.x), own(point.x_offset), own(point.map_width)
    locate_middle y, places_down, y_fraction, own(point.y), own(point.y_offset), own(point.map_height)
    vcmp own(point.scale), SPARSE_SCALE
    vmul.ge peak_weight, peak_weight, 2
    vsel.lt places_in_odd_rows, places_down, 0

    .scalar after, before
    set after, 0
    set before, 0
    .vector steps
    lut 0
    vmul.r.m steps, sample_steps, 1
    repeat.plain window_radius + 1, 1
        .vector bell, limited, rows
        vmin limited, steps, BELL_END
        cdpe bell
        lut limited
        vmul.r.m steps, sample_steps, after + 2
        vcmp zero, after & 1
        vsel.eq rows, places_down, places_in_odd_rows
        .for side, 0, 2
            offset = side ? after : before
            .vector column, row
            vadd column, x, offset
            vadd row, y, offset
            weight_in_map [offset + COLUMN_WEIGHTS], bell, column, places_across
            weight_in_map [offset + ROW_WEIGHTS], bell, row, rows
        .endfor
        set after, after + 1
        set before, before - 1
    end
.endprocedure

# How far one sample moves along the feature's direction and across it, and how far the point is from the middle sample,
# in cells.
.procedure place_cells(vector inverse_sigma, x_fraction, y_fraction) -> vector along, across, column_shift, row_shift
    .vector double_step, angle, turned
    vmul.r.h double_step, inverse_sigma, over_sigma(2 * 2 * CELL_UNIT / CELL_SIGMAS)
    vmov angle, [this_point + point.angle]
    vadd turned, [this_point + point.angle], 0x4000
    scaled_sine along, turned, double_step
    scaled_sine across, angle, double_step
    vmul.r.h acc, x_fraction, along
    vmac.h column_shift, y_fraction, across
    vmul.r.h acc, y_fraction, along
    vsub.mac.h row_shift, zero, x_fraction, across
.endprocedure

.macro clear_words first, count
    .for word, 0, count
        .for row, 0, CELLS
            vmov [inner_cells + first + row * CELL_ROW_WORDS + word], 0
        .endfor
    .endfor
.endmacro

# Also requests the next chunk: each keeps only one of the array and the control unit busy. A large array goes on to
# clear unused cells.
.procedure clear_cells
    WORDS_A_PE = ceil(CELLS * CELL_WORDS / PES)
    .scalar request(4), cleared
    call request, plan_chunk()
    set cleared, 0
    repeat lw(coming_points)
        request_for_next_pe request
        clear_words cleared, WORDS_A_PE
        set cleared, cleared + WORDS_A_PE
    end
    for.plain word, cleared, CELLS * CELL_WORDS
        clear_words word, 1
    end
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

# A sample is added while the next is split, even if that is in another row: rows are too short to pipeline alone.
.procedure sum_cells(vector along, across, column_shift, row_shift)
    .vector angle, least_weight
    .vector minus_above, below, column_fraction, bin, bin_fraction
    .scalar half_width, samples
    vmov angle, [this_point + point.angle]
    weight_at least_weight, REACH_CELLS / SPREAD_CELLS
    vmov minus_above, 0
    vmov below, 0
    vmov column_fraction, 0
    vmov bin, 0
    vmov bin_fraction, 0

    # Where the middle sample of the row before lies among the cells, and how far that moves from row to row.
    .vector middle_row, middle_column, row_down, column_down
    vsub.u.mul acc, row_shift, CELLS_CENTRE, -1
    vmac middle_row, along, row_number - row_step
    vsub.u.mul acc, column_shift, CELLS_CENTRE, -1
    vmac middle_column, across, row_number - row_step
    vmul row_down, along, row_step
    vmul column_down, across, row_step
    plan_row half_width, samples
    do
        do
            .vector row_weight, cell_row, cell_column
            .scalar sample, column
            weigh_row row_weight
            set sample, row_middle - half_width
            set column, -half_width
            vadd middle_row, middle_row, row_down
            vmac cell_row, across, half_width
            vadd middle_column, middle_column, column_down
            vsub.mac cell_column, zero, along, half_width
            next_row
            .region gradient, [sample]
            .region column_weight, [column + COLUMN_WEIGHTS]
            repeat.plain samples, 1
                plan_row half_width, samples    # the next row, in scalar slots that are idle
                add_sample
                split_sample gradient, column_weight
                vsub cell_row, cell_row, across
                vadd cell_column, cell_column, along
                set sample, sample + 1
                set column, column + 1
            end
        until row_number == chunk_end
        call next_chunk
    until row_number > window_radius
    add_sample
.endprocedure

# Collects the 128 bins in `values`, at a gain of about a half, so that their norm fits 16 bits. The gain's tilt moves
# the Gaussian from the middle sample to the point.
.procedure gather_cells(vector column_shift, row_shift) -> vector squares(2)
    .assert SPREAD_CELLS * SPREAD_CELLS * CELL_UNIT == 32768, "the gain no longer grows by the shift for each cell"
    .vector gain, to_next_row
    vadd.mul.r.h acc, column_shift, row_shift, (1 - CELLS) * 32768
    vmcc.u gain, 32768, 1
    vmov acc, row_shift
    vmac to_next_row, column_shift, -CELLS
    vmov squares(0), 0
    vmov squares(1), 0
    .scalar cell
    set cell, 0
    for.plain value, 0, VALUES, CELL_BINS
        .vector gathered(CELL_BINS)
        totals = [inner_cells + cell]
        shares = [totals + CELL_BINS]
        .for bin, 0, CELL_BINS
            vsub.u.mul.r.h.cu acc, [totals + bin], [shares + bin], gain
            vmac.u.h.cu gathered(bin):[values + value + bin], [shares + (bin - 1) % CELL_BINS], gain
        .endfor
        add_squares squares, gathered, CELL_BINS
        ends_row = (value + CELL_BINS) % (CELLS * CELL_BINS) == 0
        vadd acc, gain, column_shift
        vmac gain, to_next_row, ends_row
        set cell, cell + CELL_WORDS + ends_row * (OUTER_CELLS * CELL_WORDS)
    end
.endprocedure

.procedure describe_features(scalar list, count, results)
    stage descriptors
    call start_windows(list, count, descriptor_shapes, SINE_ENTRIES * (lw(upright) == 0), SIGMA_ENTRIES)
    while has_windows()
        .vector inverse_sigma, steps, x_fraction, y_fraction, along, across, column_shift, row_shift, squares(2)
        call inverse_sigma, steps, open_window(steps_factor(SPREAD_CELLS * CELL_SIGMAS))
        call clear_cells
        call x_fraction, y_fraction, weigh_window(steps)
        call along, across, column_shift, row_shift, place_cells(inverse_sigma, x_fraction, y_fraction)
        call sum_cells(along, across, column_shift, row_shift)
        call squares, gather_cells(column_shift, row_shift)
        call squares, clip_values(squares)
        if lw(root_sift) != 0
            call squares, take_roots(squares)
        end

        await_last_results
        .for word, 0, feature.descriptor
            vmov [OUTPUT + word], word < feature.reserved ? [this_point + word] : 0
        .endfor
        call pack_descriptor(squares)
        whole_records batch_size, feature.WORDS
        dmastore results, OUTPUT
        set results, results + batch_size * feature.BYTES
        dmawait 1                           # for the next batch's chunk
    end
.endprocedure
