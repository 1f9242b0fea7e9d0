# Fits a quadratic to each candidate, and tests its offset, contrast and edge ratio.

.include "lib/pe_math.inc"
.include "candidate.inc"
.include "lists.s"
.include "tables.s"

.region bucket_sizes, WORKSPACE             # how many points the PE has made for each bucket, in two words

# The points of a list that is short enough stay in local memory until they are sorted, a batch after the other.
LOCAL_POINTS = WORKSPACE + BUCKETS_END
.function stays_local(count) = count <= (LOCAL_WORDS - LOCAL_POINTS) // RECORD_WORDS * PES

# The fit is poor far from its pixel, so the way to a top that is further than a step along any axis is shortened.
FARTHEST_TOP = 2
LONGEST_STEP = 0.75

# A symmetric matrix is six values: xx, yy, ss, xy, xs, ys. Rows and columns count round in threes.
.function entry(row, col) = row % 3 == col % 3 ? row % 3 : row % 3 + col % 3 + 2

# result = |value|, saturated.
.macro magnitude result, value
    .vector negated
    vsub.s negated, zero, value
    vmax result, negated, value
.endmacro

# Scales a matrix up to fill 16 bits.
.macro normalise_matrix matrix, factor
    .vector highest(3), lowest(3), largest
    .for k, 0, 3
        vmax highest(k), matrix(k), matrix(3 + k)
        vmin lowest(k), matrix(k), matrix(3 + k)
    .endfor
    vmax highest(0), highest(0), highest(1)
    vmin lowest(0), lowest(0), lowest(1)
    vmax highest(0), highest(0), highest(2)
    vmin.mul.s lowest(0), lowest(0), lowest(2), -1
    vmax largest, highest(0), lowest(0)
    normalise largest, factor
    .for k, 0, 6
        vmul.cu matrix(k), matrix(k), factor
    .endfor
.endmacro

# One row of a matrix times (x, y, s), / 65536.
.macro row_product result, matrix, row, x, y, s
    vmul.r.h acc, x, matrix(entry(row, 0))
    vmac acc, y, matrix(entry(row, 1))
    vmac.h.s result, s, matrix(entry(row, 2))
.endmacro

# The adjugate is the inverse but for the determinant.
.macro adjugate result, matrix
    .for row, 0, 3
        .for col, row, 3
            vmul.r.h acc, matrix(entry(row + 1, col + 1)), matrix(entry(row + 2, col + 2))
            vsub.mac.h.s result(entry(row, col)), zero, matrix(entry(row + 1, col + 2)), matrix(entry(row + 2, col + 1))
        .endfor
    .endfor
.endmacro

# Positive unless the point lies on an edge, where the spatial determinant is small against the square of the trace.
.macro edge_margin result, xx, yy, xy
    .vector mean, scaled_mean
    vadd.mul.h mean, xx, yy, 32768
    vmul.r.h scaled_mean, mean, lw(edge_threshold)
    vmov acc, 1
    vmac acc, xx, yy
    vsub.mac acc, zero, xy, xy
    vsub.mac.s result, zero, mean, scaled_mean
.endmacro

# The offset to the top of the quadratic is / 16384. The margin is positive unless that top is too far along an axis, or
# the point lies on an edge.
.procedure fit_quadratic -> vector offset(3), margin
    .vector curvature(6), inverse(6), slope(3), factor, determinant
    .for k, 0, 6
        vmov curvature(k), [record + CANDIDATE_CURVATURE + k]
    .endfor
    normalise_matrix curvature, factor
    .for axis, 0, 3
        twice = [record + CANDIDATE_SLOPE + axis]
        vadd.mul.cu.s slope(axis), twice, twice, factor
    .endfor
    edge_margin margin, curvature(0), curvature(1), curvature(3)

    adjugate inverse, curvature
    normalise_matrix inverse, factor
    row_product determinant, inverse, 0, curvature(entry(0, 0)), curvature(entry(0, 1)), curvature(entry(0, 2))
    .vector numerator(3), signs(3), farthest
    .for axis, 0, 3
        .vector product
        row_product product, inverse, axis, slope(0), slope(1), slope(2)
        magnitude numerator(axis), product
        vxor signs(axis), product, determinant      # negative where they differ
    .endfor
    vmax farthest, numerator(0), numerator(1)
    vmax farthest, farthest, numerator(2)

    .vector offset_margin, shortening, denominator(3), length(3)
    magnitude determinant, determinant
    vmul acc, determinant, FARTHEST_TOP
    vmac.s offset_margin, farthest, -1
    vmin margin, margin, offset_margin
    vmul.r.h.s shortening, farthest, round(65536 / LONGEST_STEP)
    .for axis, 0, 3
        vmax denominator(axis), determinant, shortening
    .endfor
    divide length, numerator, denominator, 3
    .for axis, 0, 3
        vmul.u.r.h offset(axis), length(axis), 32768
        vcmp signs(axis), 0
        vsub.ge offset(axis), zero, offset(axis)
    .endfor
.endprocedure

# Writes the fitted candidate to the local address `place`, and counts it in its bucket.
.procedure make_point(scalar place, vector offset(3), margin)
    .region refined, [place]
    .vector octave, x, y, level, width, height, contrast, scale, bucket
    locate_candidate [record], octave, x, y, level, width, height
    vmov [refined + point.octave], octave
    vmov [refined + point.x], x
    vmov [refined + point.y], y
    vmov [refined + point.level], level
    vmov [refined + point.angle], 0
    vmov [refined + point.x_offset], offset(0)
    vmov [refined + point.y_offset], offset(1)
    vsrl [refined + point.map_width], width, 1
    vsrl [refined + point.map_height], height, 1

    .vector change, value
    vmul.r.h acc, [record + CANDIDATE_SLOPE], offset(0)
    vmac acc, [record + CANDIDATE_SLOPE + 1], offset(1)
    vmac.h.s change, [record + CANDIDATE_SLOPE + 2], offset(2)
    vadd.s value, [record + CANDIDATE_VALUE], change
    magnitude contrast, value
    vmov [refined + point.contrast], contrast

    .vector sigma_entry
    vadd.mul.r.m acc, offset(2), 8192, 1
    vmac.m scale:[refined + point.scale], level, 16384
    vadd sigma_entry, scale, SIGMA_ENTRIES
    lut sigma_entry
    cdpe [refined + point.sigma]

    .vector sample_x, sample_y
    nearest_sample sample_x, x, offset(0)
    nearest_sample sample_y, y, offset(1)
    locate_sample [refined + point.address], [record], sample_x, sample_y, level, height

    .vector class, has_record, one
    vsra class, scale, CLASS_SHIFT
    vadd.mul bucket, class, 1, 4
    vsub.mul has_record, id, batch_size, -1
    vcmp contrast, lw(contrast_threshold)
    ands margin, 0
    ands has_record, 0
    vmov.le bucket, DROPPED
    vmov [refined + point.bucket], bucket
    vmov one, 1
    vadd.u [bucket_sizes + bucket], one, [bucket_sizes + bucket]
    vmcc [bucket_sizes + bucket + 1], [bucket_sizes + bucket + 1], 1
.endprocedure

# Makes a point of each candidate, at LOCAL_POINTS or else in its place. Those that fail are in the bucket DROPPED.
.procedure refine_candidates(scalar list, count)
    stage refine
    call open_list(list, count)
    write_point_table SIGMA_ENTRIES, POINT_ENTRIES
    fill bucket_sizes, BUCKETS_END, 0
    .scalar place
    set place, LOCAL_POINTS
    while records_left > 0
        .vector offset(3), margin
        call take_batch
        dmawait 1
        call offset, margin, fit_quadratic()
        call make_point(place, offset, margin)
        if stays_local(count)
            set place, place + RECORD_WORDS
        else
            dmaset LENGTH, batch_size * RECORD_WORDS
            dmastore batch_address, place
        end
    end
    dmawait 0
.endprocedure
