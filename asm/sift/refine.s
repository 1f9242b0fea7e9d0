# Fits a quadratic to each candidate, and tests its offset, contrast and edge ratio.
# In:  $v0 candidates in first_list.
# Out: points in their place; in each PE, BUCKET_SIZES + bucket counts those that it has made. $v0 stays.
# About 1300 cycles a batch.

.include "lists.s"
.include "ring.inc"

BUCKET_SIZES = WORKSPACE
BUCKET_END = 4 * (CLASSES + 1)

# Symmetric matrices are six registers: xx, yy, ss, xy, xs, ys.
.function entry(first, row, col) = v(first + (row == col ? row : row + col + 2))

# result = |value|, saturated.
.macro magnitude result, value
    vsub.s result, v0, value
    vmax result, result, value
.endmacro

# Scales a matrix up to fill 16 bits. Changes v24..v29.
.macro normalise_matrix first
    .for k, 0, 3
        vmax v(24 + k), v(first + k), v(first + 3 + k)
        vmin v(27 + k), v(first + k), v(first + 3 + k)
    .endfor
    vmax v24, v24, v25
    vmin v27, v27, v28
    vmax v24, v24, v26
    vmin.mul.s v27, v27, v29, -1
    vmax normalised, v24, v27               || jal normalise
    nop
    .for k, 0, 6
        vmul.cu v(first + k), v(first + k), normalising_factor
    .endfor
.endmacro

# The product of one row of a matrix with (x, y, s), / 65536.
.macro row_product result, first, row, x, y, s
    vmul.r.h acc, x, entry(first, row, 0)
    vmac acc, y, entry(first, row, 1)
    vmac.h.s result, s, entry(first, row, 2)
.endmacro

# Out: fitted_offset(axis), / 16384; fit_margin, which is positive unless an offset is 1.5 or more or the point
# lies on an edge.
.function fitted_offset(axis) = v(1 + axis)
fit_margin = v4
.routine fit_quadratic
    CURVATURE = 1
    INVERSE = 7
    .function slope(axis) = v(21 + axis)
    .function curvature(row, col) = entry(CURVATURE, row % 3, col % 3)
    determinant = v13

    move $a3, $ra
    .for k, 0, 6
        vmov v(CURVATURE + k), [RECORD + CANDIDATE_CURVATURE + k]
    .endfor
    normalise_matrix CURVATURE
    .for axis, 0, 3
        twice = [RECORD + CANDIDATE_SLOPE + axis]
        vadd.mul.cu.s slope(axis), twice, twice, normalising_factor
    .endfor

    # The adjugate is the inverse but for the determinant.
    .for row, 0, 3
        .for col, row, 3
            vmul.r.h acc, curvature(row + 1, col + 1), curvature(row + 2, col + 2)
            vsub.mac.h.s entry(INVERSE, row, col), v0, curvature(row + 1, col + 2), curvature(row + 2, col + 1)
        .endfor
    .endfor
    normalise_matrix INVERSE
    row_product determinant, INVERSE, 0, curvature(0, 0), curvature(0, 1), curvature(0, 2)
    .for axis, 0, 3
        row_product v(24 + axis), INVERSE, axis, slope(0), slope(1), slope(2)
    .endfor

    # On an edge, the spatial determinant is small against the square of the trace.
    mean = v14
    scaled_mean = v15
    edge_margin = v12
    vadd.mul.h mean, curvature(0, 0), curvature(1, 1), 32768    || lw $t0, edge_threshold
    .for axis, 0, 3
        vsub.s numerator(axis), v0, v(24 + axis)
        vxor v(INVERSE + axis), v(24 + axis), determinant       # negative where the signs differ
    .endfor
    vsub.s v27, v0, determinant
    vmul.r.h scaled_mean, mean, $t0
    .for axis, 0, 3
        vmax numerator(axis), numerator(axis), v(24 + axis)
    .endfor
    .for axis, 0, 3
        vmax denominator(axis), v27, determinant
    .endfor
    vmov acc, 1
    vmac acc, curvature(0, 0), curvature(1, 1)
    vsub.mac acc, v0, curvature(0, 1), curvature(0, 1)
    vsub.mac.s edge_margin, v0, mean, scaled_mean

    farthest = v13
    vmax farthest, numerator(0), numerator(1)
    vmul acc, denominator(0), 3
    vmax.mac.s fit_margin, farthest, numerator(2), -2   || jal divide
    vmin fit_margin, fit_margin, edge_margin
    .for axis, 0, 3
        vmul.u.r.h fitted_offset(axis), quotient(axis), 32768
    .endfor
    .for axis, 0, 3
        vcmp v(INVERSE + axis), 0
        vsub.ge fitted_offset(axis), v0, fitted_offset(axis)
    .endfor
    return_from $a3
.endroutine

# G stays only if the pixel has a neighbour on each side, and the fit has not left the octave.
.macro check_axis pixel, offset, size
    vmul acc, offset, 4
    vmac.h v28, pixel, 65536
    vsub v29, size, 1
    ands pixel, 0
    ands v29, pixel
    ands v28, -1
    ands v29, v28
.endmacro

# Writes the fitted candidate to OUTPUT as a point, and counts it in its bucket.
.routine make_point
    bucket = v5
    plane = v6                              # level - 1
    x = v16
    y = v17
    contrast = v18
    scale = v19
    slot = v20
    block_column = v21
    behind = v22
    map_row = v23
    sample_x = v24
    sample_y = v25
    spare = v26
    map_rows = v7
    .function slope(axis) = [RECORD + CANDIDATE_SLOPE + axis]

    vand slot, [RECORD + CANDIDATE_SLOT], 31            || lw $t0, doubling
    vsrl spare, [RECORD + CANDIDATE_SLOT], 5            || lw $t1, contrast_threshold
    vmul.r.h acc, slope(0), fitted_offset(0)            || lw $t2, map_pitch
    vmac acc, slope(1), fitted_offset(1)
    vmac.h.s contrast, slope(2), fitted_offset(2)
    vsrl map_rows:[OUTPUT + POINT_MAP_HEIGHT], [RECORD + CANDIDATE_HEIGHT], 1
    vsrl [OUTPUT + POINT_MAP_WIDTH], [RECORD + CANDIDATE_WIDTH], 1
    vsub.mul.h block_column, slot, 1, ceil(65536 / SCALES)
    vsub [OUTPUT + POINT_OCTAVE], spare, $t0
    vmov [OUTPUT + POINT_X_OFFSET], fitted_offset(0)
    vmov [OUTPUT + POINT_Y_OFFSET], fitted_offset(1)
    vadd.s contrast, [RECORD + CANDIDATE_VALUE], contrast
    vsub acc, slot, 1
    vmac plane, block_column, -SCALES
    vadd x:[OUTPUT + POINT_X], [RECORD + CANDIDATE_BLOCK_X], block_column
    magnitude spare, contrast
    vmov [OUTPUT + POINT_CONTRAST], spare

    .for level, 1, SCALES + 1
        vcmp plane, level - 1
        vmov.ge behind, extremum_lag(level)
        vmov.ge map_row, gradient_lag(level) / 2
    .endfor
    vadd [OUTPUT + POINT_LEVEL], plane, 1
    vmov [OUTPUT + POINT_ANGLE], 0
    vadd.mul.r.m acc, fitted_offset(2), 16384 + 8192, 1
    vmac.m scale:[OUTPUT + POINT_SCALE], plane, 16384
    vsub y:[OUTPUT + POINT_Y], [RECORD + CANDIDATE_STEP], behind
    vadd.mul acc, map_rows, MAP_SPARE_ROWS, plane
    vmac map_row, map_row, 1
    nearest_sample sample_x, x, fitted_offset(0)

    vcmp spare, $t1                                     || sll $t3, $t2, log2(MAPS)
    vadd spare, scale, SIGMA_ENTRIES
    vsra bucket, scale, CLASS_SHIFT
    nearest_sample sample_y, y, fitted_offset(1)
    ands fit_margin, 0
    lut spare
    vsub.mul spare, id, batch_size, -1
    check_axis x, fitted_offset(0), [RECORD + CANDIDATE_WIDTH]
    check_axis y, fitted_offset(1), [RECORD + CANDIDATE_HEIGHT]
    ands spare, 0
    vadd.mul bucket, bucket, 1, 4
    vmov.le bucket, 0

    vmul.u acc, [RECORD + CANDIDATE_MAP_ROWS], $t3
    vmac.u acc, map_row, $t2
    vmac acc, sample_y, $t2
    vmac [OUTPUT + POINT_ADDRESS], sample_x, 2
    vmcc [OUTPUT + POINT_ADDRESS + 1], v0, 0
    cdpe [OUTPUT + POINT_SIGMA]
    vmov [OUTPUT + POINT_BUCKET], bucket
    vmov acc, 1                                         || jr $ra
    vmac [BUCKET_SIZES + bucket], [BUCKET_SIZES + bucket], 1
.endroutine

.routine refine_candidates
    link = $fp
    stage refine
    move link, $ra
    lw $t0, first_list
    sw $t0, current_list
    la $a0, point_table
    jal load_table
    li $a1, POINT_ENTRIES
    clear_local $s1, BUCKET_SIZES, BUCKET_END
    call open_list
    beqz $v0, done
    nop
batch:
    call take_batch
    call fit_quadratic
    jal make_point
    dmawait 0
    li $t0, OUTPUT
    dmastore list_cursor, $t0
    next_batch batch
done:
    return_from link
.endroutine
