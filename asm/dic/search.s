# The whole-pixel shift with the least zero-mean sum of squared differences, over every second row of the subset.
# Each PE tries one vertical shift and all horizontal ones. Of equals, the first in reading order wins.

.include "lib/transfers.inc"
.include "layout.inc"

# So many of the reference's pixels are multiplied in one pass over the shifts. Zeros fill up a row's last group.
SEARCH_GROUP = 11

# Local memory. The sums down the target's columns have a subset's width of zeros before them.
WINDOW_COLUMNS = MAX_SUBSET + MAX_SEARCH_COLUMNS - 1
TARGET_ROW_WORDS = WINDOW_COLUMNS + SEARCH_GROUP
SUMS_PITCH = MAX_SUBSET + WINDOW_COLUMNS
FIRST_SUM = STRIP + 2 * TARGET_ROW_WORDS
.region target_rows, STRIP, 2 * TARGET_ROW_WORDS    # two, of which one is arriving
.region column_sums, FIRST_SUM + MAX_SUBSET # of the pixels; SUMS_PITCH further on, and again, their squares' two words
.region cross_sums, FIRST_SUM + 3 * SUMS_PITCH      # of target times reference: two words for each horizontal shift

REFERENCE_ROW_BYTES = 4 * ceil((1 + MAX_SUBSET + SEARCH_GROUP) / 4)
.data
.align 4
reference_rows:     .space 2 * REFERENCE_ROW_BYTES  # two as well
.text

# From this_search to this_shift.
.procedure find_shift
    .scalar least
    set least, 0x7fffffff
    for first_dy, 0, lw(in_search(search.dy_count)), PES
        .vector cost(2), dx
        .scalar reference_sum
        call reference_sum, sum_window(first_dy)
        call cost, dx, rank_shifts(reference_sum)
        for pe, 0, min(lw(in_search(search.dy_count)) - first_dy, PES)
            .scalar low, high, its_dx
            vcmp id, pe
            vmov.eq.u sum, cost(0)
            vmov.eq sum, cost(1)
            vmov.eq sum, dx
            pop low
            pop high
            pop its_dx
            its_cost = high << 16 | low
            if its_cost < least
                set least, its_cost
                sw its_dx, in_shift(shift.dx)
                sw first_dy + pe, in_shift(shift.dy)
            end
        end
    end
.endprocedure

# Asks for a row of the subset, and in each PE for the row of the target that its shift takes it to.
.procedure request_rows(scalar row, first_dy)
    buffer = row >> 1 & 1
    pes = min(lw(in_search(search.dy_count)) - first_dy, PES)
    record_in_each_pe pes, side + lw(in_search(search.dx_count)) - 1, width
    dmaload.b lw(in_search(search.window_corner)) + (row + first_dy) * width, STRIP + buffer * TARGET_ROW_WORDS
    single_row half + 1
    dmaload.c lw(in_search(search.subset_corner)) + row * width & -2, reference_rows + buffer * REFERENCE_ROW_BYTES
.endprocedure

# Fills column_sums and cross_sums.
.procedure sum_window(scalar first_dy) -> scalar reference_sum
    for word, 0, 2 * REFERENCE_ROW_BYTES, 4
        sw 0, reference_rows + word
    end
    call request_rows(0, first_dy)
    fill FIRST_SUM, 3 * SUMS_PITCH + 2 * lw(in_search(search.dx_count)), 0
    set reference_sum, 0
    for row, 0, side, 2
        .scalar before, after
        dmawait 0
        if row + 2 < side
            call request_rows(row + 2, first_dy)
        end

        # Data memory takes whole words, so the subset's row may start at the second byte.
        set before, reference_rows + (row >> 1 & 1) * REFERENCE_ROW_BYTES + (lw(in_search(search.subset_corner)) & 1)
        set after, (row >> 1 & 1) * TARGET_ROW_WORDS
        sb 0, before + side
        call sum_columns(after)
        for column, 0, side, SEARCH_GROUP
            add_cross_products before + column, after + column, reference_sum
        end
    end
.endprocedure

.procedure sum_columns(scalar after)
    for column, 0, side + lw(in_search(search.dx_count)) - 1
        .vector pixel, square
        total = [column_sums + column]
        vmov pixel, [target_rows + after]
        vmul square, pixel, pixel
        vadd total, total, pixel
        vadd.u [total + SUMS_PITCH], square, [total + SUMS_PITCH]
        vmcc [total + 2 * SUMS_PITCH], [total + 2 * SUMS_PITCH], 1
        set after, after + 1
    end
.endprocedure

# Takes a group of pixels of the subset's row, in 13 cycles a shift.
.macro add_cross_products before, after, reference_sum
    .scalar factor(SEARCH_GROUP), pixel, total
    .for k, 0, SEARCH_GROUP
        set factor(k), lbu(before + k)
        set reference_sum, reference_sum + factor(k)
    .endfor
    set pixel, after
    set total, 0
    repeat.plain lw(in_search(search.dx_count)), 1
        vmul.u acc, [cross_sums + total], 1
        .for k, 0, SEARCH_GROUP
            result = k == SEARCH_GROUP - 1 ? [cross_sums + total] : acc
            # Transfers need the port of operand a, so only as many terms use it as there are stores to make way for.
            .if k == 1 or k == 2
                vmac result, [target_rows + pixel + k], factor(k)
            .else
                vpassb.mac result, v0, [target_rows + pixel + k], factor(k)
            .endif
        .endfor
        vmcc [cross_sums + total + 1], [cross_sums + total + 1], 1
        set pixel, pixel + 1
        set total, total + 2
    end
.endmacro

# Moves the window of the target's 32-bit sums on by a column.
.macro slide_window difference, squares, entering, leaving
    new = [column_sums + entering]
    old = [column_sums + leaving]
    vsub acc, new, old
    vmac.u difference(0), difference(0), 1
    vmcc difference(1), difference(1), 1
    vsub.u acc, [new + SUMS_PITCH], [old + SUMS_PITCH]
    vsub.mac acc, [new + 2 * SUMS_PITCH], [old + 2 * SUMS_PITCH], 65536
    vmac.u squares(0), squares(0), 1
    vmcc squares(1), squares(1), 1
    set entering, entering + 1
    set leaving, leaving + 1
.endmacro

# Each PE's best shift. The cost leaves out the reference's own squares, which are the same for every shift.
.procedure rank_shifts(scalar reference_sum) -> vector least(2), best_dx
    .vector difference(2), squares(2)
    .scalar entering, leaving
    samples = (half + 1) * side
    inverse = (1 << 20) // samples
    minus_samples = -samples
    vmov difference(0), -reference_sum
    vmov difference(1), -reference_sum >> 16
    vmov squares(0), 0
    vmov squares(1), 0
    set entering, 0
    set leaving, -side
    repeat.plain side - 1
        slide_window difference, squares, entering, leaving
    end

    vmov least(0), 0
    vmov least(1), 0x4000
    vmov best_dx, 0
    for.compact dx, 0, lw(in_search(search.dx_count))
        .vector mean, mean_squared, cost(2), excess
        cross = [cross_sums + 2 * dx]
        slide_window difference, squares, entering, leaving
        vmul.u.r.h acc, difference(0), inverse
        vmcc mean, difference(1), inverse   # in grey levels / 16
        vmul.r.m mean_squared, mean, mean
        vmul.u acc, cross, -2
        vmac.u acc, squares(0), 1
        vmac.u cost(0), mean_squared, minus_samples
        vmcc acc, [cross + 1], -2
        vmac cost(1), squares(1), 1
        vsub.u acc, cost(0), least(0)
        vsub.mac.s excess, cost(1), least(1), 65536
        vcmp excess, 0
        vmov.lt least(0), cost(0)
        vmov.lt least(1), cost(1)
        vmov.lt best_dx, dx
    end
.endprocedure
