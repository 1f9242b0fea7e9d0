# Sums each feature's gradients into 4 x 4 x 8 bins in its own frame, and writes its record.
# In: $v0 features in current_list.

.include "window.inc"

CELLS = 4
CELL_BINS = 8
CELL_SIGMAS = 3
SPREAD_CELLS = 2
REACH_CELLS = 3                             # further out, only the far tips of the corner cells' weights remain
CELL_UNIT = 8192                            # so a 16-bit coordinate wraps around 8 cells

# A cell has the totals of its bins, then their upper shares, as in orientation.s. Two unused cells on every side take
# what falls outside, with no test; those at the end of a row of cells also start the next.
OUTER_CELLS = 2
CELL_WORDS = 2 * CELL_BINS
CELL_ROW_WORDS = (CELLS + OUTER_CELLS) * CELL_WORDS
FIRST_CELL = HISTOGRAM + OUTER_CELLS * (CELL_ROW_WORDS + CELL_WORDS)
.assert 8 * (CELL_ROW_WORDS + CELL_WORDS) + CELL_WORDS <= HISTOGRAM_WORDS, "the cells do not fit"
VALUES = HISTOGRAM                          # the finished bins, in unused cells

.data
.align 4
next_result:
    .word 0
descriptor_window:
    .word place_cells, add_to_cells, finish_descriptor, descriptor_shapes, steps_factor(SPREAD_CELLS * CELL_SIGMAS)
descriptor_shapes:
    window_shapes REACH_CELLS * CELL_SIGMAS, 1
.text

.routine describe_features
    stage descriptors
    lw $t0, results_address
    addiu $t0, $t0, SUMMARY_BYTES
    sw $t0, next_result
    la $a0, descriptor_window
    j walk_windows
    lw $a1, current_list
.endroutine

step_along = v1                             # cells that one sample moves along the feature's direction, and across it
step_across = v2
pending_index = v3
middle_column = v18
middle_row = v19
least_weight = v20
feature_angle = v21
.function pending_share(corner) = v(22 + corner)    # 2 * below + to the right

# result = scale * sin(angle) / 2, with the angle rounded to 256 steps a quadrant. Changes v5 and v6.
.macro scaled_sine result, angle, scale
    vand v5, angle, 0x7fff
    vsub.u.mul v6, v5, 0x8000, -1
    vmin.u.mul.r.h v5, v5, v6, 65536 * SINE_STEPS / 0x4000
    vadd v5, v5, SINE_ENTRIES
    lut v5
    vcmp angle, 0
    cdpe.mul.r.h result, scale
    vsub.mul.r.h.lt result, v0, rr, scale
.endmacro

.routine place_cells
    double_step = v4
    turned = v7
    middle = (CELLS - 1) * CELL_UNIT / 2 + OUTER_CELLS * CELL_UNIT

    vmov feature_angle, [RECORD + POINT_ANGLE]
    vadd turned, [RECORD + POINT_ANGLE], 0x4000
    vmul.r.h double_step, inverse_sigma, over_sigma(2 * 2 * CELL_UNIT / CELL_SIGMAS)
    vmul.r.h least_weight, peak_weight, round(65536 * exp(-pow(REACH_CELLS / SPREAD_CELLS, 2) / 2))
    vmov pending_index, 0
    .for corner, 0, 4
        vmov pending_share(corner), 0
    .endfor
    scaled_sine step_across, feature_angle, double_step
    scaled_sine step_along, turned, double_step
    vmul.r.h acc, x_fraction, step_along
    vmac.h middle_column, y_fraction, step_across
    vmul.r.h acc, y_fraction, step_along
    vsub.mac.h middle_row, v0, x_fraction, step_across
    vsub.u.mul middle_column, middle_column, middle, -1
    vsub.u.mul middle_row, middle_row, middle, -1
    clear_local $s5, FIRST_CELL, (CELLS - 1) * CELL_ROW_WORDS + CELLS * CELL_WORDS
    return_from $ra
.endroutine

# 30 cycles a sample. Each pass splits one sample between four cells, and adds the one before, in the lines that are
# set in. Those additions are two cycles apart, so that none reads while another's store has the port.
.routine add_to_cells
    length = v4
    row_fraction = v5
    column_fraction = v6
    bin_fraction = v7
    weight = v8
    direction = v9
    amount = v10
    below = v11
    above = v12
    cell_column = v16
    cell_row = v17                          # of the sample before, until the pass has moved it on
    .function upper_share(corner) = v(26 + corner)
    .function total(corner) = [HISTOGRAM + corner // 2 * CELL_ROW_WORDS + corner % 2 * CELL_WORDS + pending_index]
    .function shares(corner) = [total(corner) + CELL_BINS]
    TO_INDEX = 65536 / CELL_UNIT

    vmov acc, middle_row                    || addiu $t0, row_half_width, 1
    vmac acc, step_along, row_number        || negu $t1, row_half_width
    vmac cell_row, step_across, $t0
    vmov acc, middle_column
    vmac acc, step_across, row_number
    vmac cell_column, step_along, $t1       || loop row_samples, done

    vmul.u.r.h weight, [weight_pointer], row_weight     || addiu weight_pointer, weight_pointer, 1
    vand length, [sample_pointer], MAGNITUDE_MASK
    vand direction, [sample_pointer], ANGLE_MASK        || addiu sample_pointer, sample_pointer, 1
    vsub.mul row_fraction, cell_row, step_across, TO_INDEX
        vmul.r.h.cu upper_share(1), pending_share(1), bin_fraction
        vmul.r.h.cu upper_share(3), pending_share(3), bin_fraction
        vmul.r.h.cu upper_share(2), pending_share(2), bin_fraction
    vgate.mul.r.m amount, weight, least_weight, length
        vadd total(1), pending_share(1), total(1)
    vmul column_fraction, cell_column, TO_INDEX
        vadd total(3), pending_share(3), total(3)
        vmul.r.h.cu upper_share(0), pending_share(0), bin_fraction
        vadd total(2), pending_share(2), total(2)
    vmul.r.h.cu below, amount, row_fraction
        vadd total(0), pending_share(0), total(0)
    vsub cell_row, cell_row, step_across
        vadd shares(1), upper_share(1), shares(1)
    vsub direction, feature_angle, direction
        vadd shares(3), upper_share(3), shares(3)
    vsub.mul.r.h.cu pending_share(1), amount, below, column_fraction
        vadd shares(2), upper_share(2), shares(2)
    vmul.r.h.cu pending_share(3), below, column_fraction
        vadd shares(0), upper_share(0), shares(0)
    vsub above, amount, below
    vmul.u bin_fraction, direction, CELL_BINS
    vand.u.mac acc, cell_row, 65536 - CELL_UNIT, TO_INDEX * CELL_ROW_WORDS
    vand.u.mac.h pending_index, cell_column, 65536 - CELL_UNIT, TO_INDEX * CELL_WORDS
    vsub pending_share(2), below, pending_share(3)
    vadd cell_column, cell_column, step_along
    vsub pending_share(0), above, pending_share(1)
done:
    return_from $ra
.endroutine

.function bin_value(bin) = v(1 + bin)

# Adds the squares of one cell's values to the input of square_root, and moves `cursor` on to the next cell.
.macro add_squares cursor
    vmov.u acc, square_low
    vmac.u acc, square_high, 65536
    .for bin, 0, CELL_BINS
        vmac bin == CELL_BINS - 1 ? square_low : acc, bin_value(bin), bin_value(bin)
    .endfor
    vmcc square_high, v0, 0                 || addiu cursor, cursor, CELL_BINS
.endmacro

# Normalises, clips at 0.2, normalises to 512, and queues the records. About 2300 cycles.
.routine finish_descriptor
    link = $t9
    cell = $s1
    values = $s2
    packed = $s5
    ceiling = v16

    # Halved, so that the norm fits 16 bits.
    vmov square_low, 0                      || move link, $ra
    vmov square_high, 0                     || li cell, FIRST_CELL
    li values, VALUES
    li $t2, CELLS
    li $t3, CELLS
row_of_cells:
    loop $t2, gathered
    .for bin, 0, CELL_BINS
        vsub.u.mul.r.h acc, [cell + bin], [cell + CELL_BINS + bin], 32768
        from_below = [cell + CELL_BINS + (bin + CELL_BINS - 1) % CELL_BINS]
        advance = bin == CELL_BINS - 1 ? CELL_WORDS : 0
        vmac.u.h bin_value(bin):[values + bin], from_below, 32768   || addiu cell, cell, advance
    .endfor
    add_squares values
gathered:
    addiu $t3, $t3, -1
    bnez $t3, row_of_cells
    addiu cell, cell, CELL_ROW_WORDS - CELLS * CELL_WORDS

    call square_root
    vmul.u.r.h ceiling, root, round(0.2 * 65536)    || li $t2, CELLS * CELLS
    vmov square_low, 0                      || li values, VALUES
    vmov square_high, 0
    vmax ceiling, ceiling, 1                || loop $t2, clipped
    .for bin, 0, CELL_BINS
        vmin bin_value(bin):[values + bin], [values + bin], ceiling
    .endfor
    add_squares values
clipped:

    call square_root
    vmax.u.s normalised, root, 1            || jal normalise
    vmov numerator(0), 16384
    vmov denominator(0), normalised         || jal divide
    nop
    inverse = v9
    vmov inverse, quotient(0)               || dmawait 0
    .for word, 0, FEATURE_HEADER_WORDS
        vmov [OUTPUT + word], word < POINT_PUBLIC_WORDS ? [RECORD + word] : 0
    .endfor
    li values, VALUES
    li packed, OUTPUT + FEATURE_HEADER_WORDS
    loop $t2, written
    .for bin, 0, CELL_BINS
        vmul.cu bin_value(bin), [values + bin], normalising_factor
    .endfor
    .for bin, 0, CELL_BINS
        vmul.r.h.cu bin_value(bin), bin_value(bin), inverse     || addiu values, values, 1
    .endfor
    .for bin, 0, CELL_BINS
        vmul.r.h bin_value(bin), bin_value(bin), 65536 / 16
    .endfor
    .for pair, 0, CELL_BINS / 2
        vmin acc, bin_value(2 * pair), 255
        vmin.mac [packed], bin_value(2 * pair + 1), 255, 256    || addiu packed, packed, 1
    .endfor
written:
    lw $t0, root_sift
    beqz $t0, store
    nop
    call take_roots

store:
    one_record_per_pe batch_size, FEATURE_WORDS, 2 * FEATURE_WORDS
    lw $t0, next_result
    li $t1, OUTPUT
    dmastore $t0, $t1
    li $t1, 2 * FEATURE_WORDS
    multu $t1, batch_size
    mflo $t1
    addu $t0, $t0, $t1
    jr link
    sw $t0, next_result
.endroutine

.data
byte_roots:
    .for value, 0, 256
        .half round(256 * sqrt(value))
    .endfor
.text

# Replaces each byte of the record by 512 sqrt(byte / their sum).
.routine take_roots
    link = $a3
    packed = $s5
    inverse = v9
    move link, $ra
    vmov square_high, 0                     || li $t1, 256
    vmov square_low, 0                      || li packed, VALUES
    la $t0, byte_roots
    loop $t1, copied
    lhu $t2, 0($t0)
    addiu $t0, $t0, 2
    vmov [packed], $t2                      || addiu packed, packed, 1
copied:
    vmov acc, 0                             || li $t2, CELLS * CELLS * CELL_BINS / 2
    li packed, OUTPUT + FEATURE_HEADER_WORDS
    loop $t2, summed
    vand.mac acc, [packed], 255, 65536
    vand.u.mac.h square_high, [packed], 0xff00, 256     || addiu packed, packed, 1
summed:
    vmax square_high, square_high, 255      || jal square_root
    nop
    vmov numerator(0), 1024
    vmov denominator(0), root               || jal divide
    nop
    vmov inverse, quotient(0)               || li packed, OUTPUT + FEATURE_HEADER_WORDS
    loop $t2, done
    vand v1, [packed], 255
    vsrl v2, [packed], 8
    vpassb.mul.r.h.cu v1, v0, [VALUES + v1], inverse
    vpassb.mul.r.h.cu v2, v0, [VALUES + v2], inverse
    vmin acc, v1, 255
    vmin.mac [packed], v2, 255, 256         || addiu packed, packed, 1
done:
    return_from link
.endroutine
