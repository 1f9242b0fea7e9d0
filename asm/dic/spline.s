# The coefficients of the cubic B-spline through the target's samples, in samples / 4. Two passes of a filter undo the
# spline's own blur, at 8 cycles a pixel in a PE.

.include "lib/transfers.inc"
.include "layout.inc"

SPLINE_RADIUS = 6
SPLINE_ROWS = LOCAL_WORDS / 2 - 2 * SPLINE_RADIUS
.region unfiltered, SPLINE_RADIUS
.region filtered, LOCAL_WORDS / 2, LOCAL_WORDS / 2
.function side_tap(k, unit) = round(unit * sqrt(3) * pow(sqrt(3) - 2, k))
.function middle_tap(unit) = unit - 2 * series(k, 1, SPLINE_RADIUS + 1, side_tap(k, unit))

# Rows from `first` on, with one column in each PE. Beyond the image's edges, the last row repeats.
.procedure load_columns(scalar corner, stride, tall, first, rows, count)
    .scalar address, y
    rectangle count, 1, 0
    deal 1, 0, 0
    set y, first
    set address, corner + max(first, 0) * stride
    for.plain row, 0, rows
        .scalar has_next
        dmaload address, row
        sltu has_next, y, tall - 1
        set address, address + (stride & -has_next)
        set y, y + 1
    end
    dmawait 0
.endprocedure

# Filters down the columns with taps that add up to unit / 65536, and stores each column as a row.
.macro filter_and_transpose source, across, tall, destination, unit
    for x, 0, across, PES
        for y, 0, tall, SPLINE_ROWS
            count = min(across - x, PES)
            rows = min(tall - y, SPLINE_ROWS)
            call load_columns(source + 2 * x, 2 * across, tall, y - SPLINE_RADIUS, rows + 2 * SPLINE_RADIUS, count)
            for row, 0, rows
                vmul.r.h acc, 0, 0
                .for k, 1, SPLINE_RADIUS + 1
                    vadd.mac acc, [unfiltered + row - k], [unfiltered + row + k], side_tap(k, unit)
                .endfor
                vmac.h.s [filtered + row], [unfiltered + row], middle_tap(unit)
            end
            record_in_each_pe count, rows, 2 * tall
            dmastore destination + 2 * (x * tall + y), LOCAL_WORDS / 2
        end
    end
.endmacro

.procedure fit_spline
    height = lw(image_height)
    filter_and_transpose lw(spline), width, height, lw(transposed), 16384
    filter_and_transpose lw(transposed), height, width, lw(spline), 65536
    dmawait 0
.endprocedure
