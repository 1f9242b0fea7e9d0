# Walks the windows of a list. A stage has this form:
#
#   call start_windows
#   while has_windows()
#       call open_window
#       do                                  the chunks
#           do                              their rows
#               weigh_row, and sum its samples
#               next_row
#           until row_number == chunk_end
#           call next_chunk
#       until row_number > window_radius
#       finish the sums, await_last_results, queue the results, and wait for all transfers before them
#   end

.include "tables.s"
.include "window_fetch.s"

.scalar window_shape, window_radius
.scalar row_number, chunk_end               # counted from the middle row
.scalar chunk_width
.scalar row_middle                          # the local address of the row's middle sample

.vector peak_weight                         # / 2048. It falls with sigma^2, so that no histogram can overflow

.function own(field) = [this_point + field]
.function has_windows() = lw(coming_points)

# For a Gaussian whose deviation is `spread` sigmas. A sample is two pixels wide.
.function steps_factor(spread) = over_sigma(256 * 2 * STEPS_PER_DEVIATION / spread)

.macro take_chunk
    set row_middle, lw(coming_buffer) + RECORD_WORDS + lw(coming_half_width)
    set chunk_width, 2 * lw(coming_half_width) + 1
    set chunk_end, lw(coming_end_row)
    call request_chunk
.endmacro

# Writes the weights along one axis, / 65536, around the local address `middle`. Those outside the map are 0.
# The fraction is the way from the middle sample to the point, / 65536.
.procedure weigh_axis(scalar middle, vector pixel, offset, size, sample_steps) -> vector fraction
    .vector centre, distance, opposite, position, positions
    vmul acc, pixel, 32768
    vmac fraction, offset, 2
    nearest_sample centre, pixel, offset
    vsra opposite, fraction, 8
    vadd opposite, opposite, window_radius * 256
    vsub distance, zero, opposite
    vsub position, centre, window_radius + 1        # from sample 1, since sample 0 has no gradient
    vsub positions, size, 1
    .scalar place
    set place, middle - window_radius
    repeat 2 * window_radius + 1, 5
        .vector steps
        vmax.mul.r.h steps, distance, opposite, sample_steps
        vmin steps, steps, BELL_END
        lut steps
        vcmp.u position, positions
        vsel.ge [place], zero, rr
        vadd distance, distance, 256
        vsub opposite, opposite, 256
        vadd position, position, 1
        set place, place + 1
    end
.endprocedure

# Starts on the batch that has arrived, and copies its record to this_point. `steps` is a steps_factor.
.procedure open_window(scalar steps) -> vector inverse_sigma, x_fraction, y_fraction
    set batch_size, lw(coming_points)
    set window_shape, lw(coming_shape)
    set window_radius, lbu(window_shape + SHAPE_RADIUS)
    set row_number, -window_radius
    arrival = lw(coming_buffer)
    .vector mirrored, thrice, sample_steps
    vsub.mul mirrored, [arrival + point.scale], SIGMA_ENTRIES + MAX_SCALE, -1
    lut mirrored
    for.plain word, 0, RECORD_WORDS
        vmov [this_point + word], [word + arrival]
    end
    cdpe inverse_sigma
    vmul thrice, inverse_sigma, 3
    vadd.mul.r.h.cu peak_weight, inverse_sigma, inverse_sigma, thrice
    vmul.r.h sample_steps, inverse_sigma, steps
    take_chunk
    call x_fraction, weigh_axis(COLUMN_WEIGHTS, own(point.x), own(point.x_offset), own(point.map_width), sample_steps)
    call y_fraction, weigh_axis(ROW_WEIGHTS, own(point.y), own(point.y_offset), own(point.map_height), sample_steps)
.endprocedure

# A sample that weighs less lies further out than so many deviations, and counts as 0.
.macro weight_at result, deviations
    vmul.r.h result, peak_weight, round(65536 * exp(-deviations * deviations / 2))
.endmacro

# The row after the last may be asked for too, and gives any width.
.function half_width_of(row) = lbu(window_shape + abs(row) + SHAPE_HALF_WIDTHS)

.macro weigh_row row_weight
    vmul.u.r.h row_weight, [row_number + ROW_WEIGHTS], peak_weight
.endmacro

.macro next_row
    set row_number, row_number + 1
    set row_middle, row_middle + chunk_width
.endmacro

# Waits until the results of the batch before have left. The next batch's chunk, which came later, may be on its way.
.macro await_last_results
    if has_windows()
        dmawait PES
    else
        dmawait 0
    end
.endmacro

# Waits for the window's next chunk, if it has one.
.procedure next_chunk
    if row_number <= window_radius
        dmawait 0
        take_chunk
    end
.endprocedure
