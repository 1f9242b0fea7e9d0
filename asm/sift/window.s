# Walks the windows of a list. A stage has this form:
#
#   call start_windows
#   while has_windows()
#       call open_window, request the next chunk, and write the weights of the columns and of the rows
#       do                                  the chunks
#           do                              their rows
#               weigh_row, and sum its samples
#               next_row
#           until row_number == chunk_end
#           call next_chunk
#       until row_number > window_radius
#       finish the sums, await_last_results, queue the results, and wait for all transfers before them
#   end

.include "window_fetch.s"

.scalar window_shape, window_radius
.scalar row_number, chunk_end               # counted from the middle row
.scalar row_step                            # 2 if the batch passes over the odd rows, else 1
.scalar window_width
.scalar row_middle                          # the local address of the row's middle sample

.vector peak_weight                         # / 2048. It falls with sigma^2, so that no histogram can overflow

.function own(field) = [this_point + field]
.function has_windows() = lw(coming_points)

# For a Gaussian whose deviation is `spread` sigmas. A sample is two pixels wide.
.function steps_factor(spread) = over_sigma(256 * 2 * STEPS_PER_DEVIATION / spread)

.macro take_chunk
    set row_middle, lw(coming_buffer) + RECORD_WORDS + window_radius
    set chunk_end, lw(coming_end_row)
.endmacro

# Along one axis: the middle sample's place among the `places` of the map that have a gradient, which sample 0 has not;
# and the way from it to the point, / 65536.
.macro locate_middle place, places, fraction, pixel, offset, size
    vmul acc, pixel, 32768
    vmac fraction, offset, 2
    nearest_sample place, pixel, offset
    vsub place, place, 1
    vsub places, size, 1
.endmacro

# A weight, / 65536, or 0 outside the map.
.macro weight_in_map result, weight, place, places
    vslt.u.mul result, place, places, weight
.endmacro

# Starts on the batch that has arrived, and copies its record to this_point. `steps` is a steps_factor, and
# sample_steps the Gaussian's entries from one sample to the next, / 256.
.procedure open_window(scalar steps) -> vector inverse_sigma, sample_steps
    set batch_size, lw(coming_points)
    set window_shape, lw(coming_shape)
    set window_radius, lbu(window_shape + SHAPE_RADIUS)
    set window_width, 2 * window_radius + 1
    set row_step, lw(coming_skip) + 1
    set row_number, top_row(window_radius, lw(coming_skip))
    arrival = lw(coming_buffer)
    .vector mirrored, thrice
    vsub.mul mirrored, [arrival + point.scale], SIGMA_ENTRIES + MIN_SCALE + MAX_SCALE, -1
    lut mirrored
    .for word, 0, RECORD_WORDS
        vmov [this_point + word], [arrival + word]
    .endfor
    cdpe inverse_sigma
    vmul thrice, inverse_sigma, 3
    vadd.mul.r.h.cu peak_weight, inverse_sigma, inverse_sigma, thrice
    vmul.r.h sample_steps, inverse_sigma, steps
    take_chunk
.endprocedure

# A sample that weighs less lies further out than so many deviations, and counts as 0.
.macro weight_at result, deviations
    vmul.r.h result, peak_weight, round(65536 * exp(-deviations * deviations / 2))
.endmacro

# The row after the last may be planned too, and gets any width.
.macro plan_row half_width, samples
    set half_width, lbu(window_shape + abs(row_number) + SHAPE_HALF_WIDTHS)
    set samples, 2 * half_width + 1
.endmacro

.macro weigh_row row_weight
    vmul.u.r.h row_weight, [row_number + ROW_WEIGHTS], peak_weight
.endmacro

.macro next_row
    set row_number, row_number + row_step
    set row_middle, row_middle + window_width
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
        call request_chunk
    end
.endprocedure
