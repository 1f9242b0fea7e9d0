# The coefficients of the cubic B-spline through the target's samples, in samples / 4.

.include "lib/scalar.inc"

SPLINE_RADIUS = 6
SPLINE_ROWS = LOCAL_WORDS / 2 - 2 * SPLINE_RADIUS
.function spline_side_tap(k, unit) = round(unit * sqrt(3) * pow(sqrt(3) - 2, k))
.function spline_sides(unit) = 2 * series(j, 1, SPLINE_RADIUS + 1, spline_side_tap(j, unit))

# Filters down the columns, one in each PE, and stores each as a row. Twice makes an upright image again.
.macro filter_and_transpose source, source_width, source_height, destination, unit
    across = $s4
    tall = $s5
    x = $s6
    y = $s7
    count = $t4
    rows = $t5
    stride = $t6

    lw across, source_width
    lw tall, source_height
    li x, 0
    sll stride, across, 1
strip:
    li y, 0
part:
    subu $t0, across, x
    at_most count, $t0, PES
    subu $t0, tall, y
    at_most rows, $t0, SPLINE_ROWS
    li $t0, 1
    dmaset ROWS, $t0
    dmaset RUN, $t0
    dmaset LENGTH, count

    # Beyond the edges, the last row repeats.
    addiu $t1, y, -SPLINE_RADIUS
    sra $t0, $t1, 31
    nor $t0, $t0, $zero
    and $t0, $t0, $t1
    multu $t0, stride
    lw $t2, source
    sll $t0, x, 1
    addu $t2, $t2, $t0
    mflo $t0
    addu $t2, $t2, $t0
    addiu $t7, tall, -1
    addiu $t0, rows, 2 * SPLINE_RADIUS
    li $t3, 0
    loop $t0, requested
    dmaload $t2, $t3
    sltu $t0, $t1, $t7
    negu $t0, $t0
    and $t0, $t0, stride
    addu $t2, $t2, $t0
    addiu $t1, $t1, 1
    addiu $t3, $t3, 1
requested:
    li $s1, SPLINE_RADIUS
    dmawait 0
    filtered = [$s1 + SPLINE_ROWS + SPLINE_RADIUS]
    loop rows, done
    vmul.r.h acc, 0, 0
    .for k, 1, SPLINE_RADIUS + 1
        vadd.mac acc, [$s1 - k], [$s1 + k], spline_side_tap(k, unit)
    .endfor
    vmac.h.s filtered, [$s1], unit - spline_sides(unit)     || addiu $s1, $s1, 1
done:
    multu x, tall
    one_record_per_pe count, 0, 0
    dmaset LENGTH, rows
    sll $t0, tall, 1
    dmaset STRIDE, $t0
    lw $t1, destination
    mflo $t0
    addu $t0, $t0, y
    sll $t0, $t0, 1
    addu $t0, $t0, $t1
    li $t1, LOCAL_WORDS / 2
    addu y, y, rows
    bne y, tall, part
    dmastore $t0, $t1
    addu x, x, count
    bne x, across, strip
    nop
.endmacro

.routine fit_spline
    filter_and_transpose spline, image_width, image_height, transposed, 16384
    filter_and_transpose transposed, image_height, image_width, spline, 65536
    jr $ra
    dmawait 0
.endroutine
