# The doubled image has pixel x at 2 x and averages in between. It is made two rows at a time, and never stored.

.include "source.s"

# Queues one row of the image, and turns the one that has arrived into the next pair's two source rows.
.routine double_image_row
    ARRIVING = SOURCE_ROW + SOURCE_ROWS_AHEAD * ROW
    ARRIVED = ARRIVING - 2 * ROW
    ODD = SOURCE_ROW + 2 * ROW
    EVEN = SOURCE_ROW + 3 * ROW

    lw $t0, strip_width
    addiu $t0, $t0, 1
    srl $t0, $t0, 1
    load_source_rows 1, ARRIVING, $t0, half_block, 1

    stage doubling
    route [ring + ARRIVED]                  || addu column, ring, half_block
    vmov [column + ARRIVED], right          || move column, ring
    move second_column, ring
    pixel = [second_column + ARRIVED]
    loop half_block, widened
    vmul [column + EVEN], pixel, 256        || addiu column, column, 2
    vadd.mul [column + EVEN - 1], pixel, [pixel + 1], 128   || addiu second_column, second_column, 1
widened:
    move column, ring
    between = [column + ODD]
    loop block, done
    vadd.u.mul.h between, [between - ROW], [between + ROW], 32768   || addiu column, column, 1
done:
    return_from $ra
.endroutine

.routine blur_doubled_image
    sigma = blur_between(2 * CAMERA_SIGMA, BASE_SIGMA)
    .assert gaussian_radius(sigma) == SOURCE_LEAD - 1, "the rows above are placed for a lead of 4"
    blur_source sigma, 16
.endroutine
