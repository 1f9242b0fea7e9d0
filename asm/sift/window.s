# Walks the Gaussian window of gradient samples around each point of a list, one point in each PE.
# All windows of a batch have the size of its largest, and their weights are zero where they end or leave the map.

.include "window.inc"

window_radius = $s6

# Writes the weights along one axis, / 65536, around local address $a0, at one look-up each.
# In: the three registers below; inverse_sigma; $a1, the stage's WINDOW_STEPS.
axis_fraction = v18
axis_centre = v19
axis_size = v20
.routine weigh_axis
    steps_per_sample = v1
    distance = v2                           # / 256
    opposite = v3
    steps = v4
    entry = v5
    position = v6                           # in the map, - 1, since sample 0 has no gradient
    cursor = $s5

    vmul.r.h steps_per_sample, inverse_sigma, $a1   || sll $t0, window_radius, 8
    vsra opposite, axis_fraction, 8                 || addiu $t1, window_radius, 2
    vsub position, axis_centre, $t1                 || subu cursor, $a0, window_radius
    vsub axis_size, axis_size, 1                    || sll $t1, window_radius, 1
    vadd.mul distance, opposite, $t0, -1            || addiu $t1, $t1, 1 + WEIGHT_LEAD
    vadd opposite, opposite, $t0                    || loop $t1, done
    # Last step first, as each works on what the one below it made in the pass before.
    cdpe [cursor - WEIGHT_LEAD]                     || addiu cursor, cursor, 1
    lut entry
    vcmp.u position, axis_size
    vmin entry, steps, BELL_END
    vmov.ge entry, BELL_END
    vmax.mul.r.h steps, distance, opposite, steps_per_sample
    vadd distance, distance, 256
    vsub opposite, opposite, 256
    vadd position, position, 1
done:
    return_from $ra
.endroutine

.macro weigh weights, fraction, pixel, offset, size
    vmul acc, [RECORD + pixel], 32768
    vmac fraction, [RECORD + offset], 2
    nearest_sample axis_centre, [RECORD + pixel], [RECORD + offset]
    vmov axis_size, [RECORD + size]         || li $a0, weights
    vmov axis_fraction, fraction            || jal weigh_axis
    nop
.endmacro

# In: $a0, the stage's description; $a1, a list that is sorted by scale class; $v0, its length.
.routine walk_windows
    link = $fp
    client = $gp
    row_routine = $k1
    shape = $t8
    rows_left = $s7
    row_middle = $s4                        # local address
    side = $s0

    move link, $ra
    beqz $v0, done
    move client, $a0
    jal start_requests
    lw row_routine, WINDOW_ROW(client)
    jal request_chunk
    lw $a0, WINDOW_SHAPES(client)
    dmawait 0

chunk:
    lw rows_left, chunk_rows
    lw row_middle, chunk_buffer
    lw shape, chunk_shape
    beqz rows_left, done
    lw row_number, chunk_first_row
    lw batch_size, chunk_batch_size
    lbu window_radius, 0(shape)
    jal request_chunk
    lw $a0, WINDOW_SHAPES(client)
    sll side, window_radius, 1
    addu $t0, row_number, window_radius
    bnez $t0, rows
    addiu side, side, 1

    vsub.mul v1, [row_middle + POINT_SCALE], SIGMA_ENTRIES + MAX_SCALE, -1
    .for word, 0, RECORD_WORDS
        vmov [RECORD + word], [row_middle + word]
    .endfor
    lut v1                                  || lw $a1, WINDOW_STEPS(client)
    cdpe inverse_sigma
    # The peak falls with sigma^2, so that no histogram can overflow.
    vmul.r.h peak_weight, rr, 49152
    weigh COLUMN_WEIGHTS, x_fraction, POINT_X, POINT_X_OFFSET, POINT_MAP_WIDTH
    weigh ROW_WEIGHTS, y_fraction, POINT_Y, POINT_Y_OFFSET, POINT_MAP_HEIGHT
    vmul.r.h peak_weight, peak_weight, inverse_sigma    || lw $t0, WINDOW_OPEN(client)
    jalr $t0
    nop

rows:
    addiu row_middle, row_middle, RECORD_WORDS
    addu row_middle, row_middle, window_radius
row:
    vmul.u.r.h row_weight, [row_number + ROW_WEIGHTS], peak_weight  || sra $t0, row_number, 31
    xor $t1, row_number, $t0
    subu $t1, $t1, $t0
    addu $t1, $t1, shape
    lbu row_half_width, 2($t1)
    li weight_pointer, COLUMN_WEIGHTS
    addiu rows_left, rows_left, -1
    subu weight_pointer, weight_pointer, row_half_width
    subu sample_pointer, row_middle, row_half_width
    sll row_samples, row_half_width, 1
    jalr row_routine
    addiu row_samples, row_samples, 1
    addiu row_number, row_number, 1
    bnez rows_left, row
    addu row_middle, row_middle, side

    slt $t0, window_radius, row_number
    bnez $t0, close
    li row_samples, 1
    b chunk
    dmawait 0
close:
    li sample_pointer, RECORD               # any word will do that no transfer is writing
    jalr row_routine
    li weight_pointer, RECORD
    lw $t0, WINDOW_CLOSE(client)
    jalr $t0
    nop
    b chunk
    nop
done:
    jr link
    dmawait 0
.endroutine
