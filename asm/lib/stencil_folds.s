# Sums, extrema and histograms of the chunks of stencil.s, and running totals along the lines of an image.
# A number of several words has its lowest first.

.include "stencil.s"

# Adds `count` columns from `top` on to high:low, in the PEs that give results for `first`, and so for all of them.
.macro add_columns first, count
    compare_column first, margin_pes, result_width
    vmov.u acc, low
    vmac acc, high, 65536
    .scalar lines, length, line_step, step, line
    if count > rows                         # the longer way is the hardware's loop
        set lines, rows
        set line_step, pitch
        set length, count
        set step, words
    else
        set lines, count
        set line_step, words
        set length, rows
        set step, pitch
    end
    set line, top
    .for signs, 0, 2
        if is_signed == signs
            repeat lines, 1
                .scalar at
                set at, line
                set line, line + line_step
                repeat.plain length, 1
                    .if signs
                        vpassb.mac acc, v0, [at], 1
                    .else
                        vpassb.mac.u acc, v0, [at], 1
                    .endif
                    set at, at + step
                end
            end
        end
    .endfor
    vmac.lt low, v0, 0
    vmac.h.lt high, v0, 0
.endmacro

# Adds one word of each of a chunk's numbers to the 64-bit number at `total`.
.procedure add_rows(scalar total, word, words, pitch, is_signed, y, address)
    .vector low, high
    .scalar top, carry, upper
    rows = rows_inside(y)
    if rows == 0
        return
    end
    set top, address + word + rows_above(y) * pitch
    vmov low, 0
    vmov high, 0
    add_columns 0, last_results
    if last_results < block
        set top, top + last_results * words
        add_columns last_results, block - last_results
    end
    vmov.u sum, low
    vmov sum, high
    pop carry
    pop upper
    for.plain digit, total + 2 * word, total + 8, 2
        set carry, carry + lhu(digit)
        sh carry, 0(digit)
        set carry, (carry >> 16) + upper
        set upper, 0
    end
.endprocedure

# The group `best` becomes the greater of itself and the unsigned number at the memory operand `other`.
.macro keep_greater best, other, words
    .if words == 1
        vmax.u best(0), best(0), other
    .else
        .vector sign
        vsub.u acc, best(0), other
        .for k, 1, words
            vsub.u.mcc.s (k + 1 < words ? acc : sign), best(k), [other + k], 1
        .endfor
        vcmp sign, 0
        .for k, 0, words
            vmov.lt best(k), [other + k]
        .endfor
    .endif
.endmacro

.macro clear group, words
    .for k, 0, words
        vmov group(k), 0
    .endfor
.endmacro

# Each PE keeps the greatest of its numbers at `greatest`.
.macro compare_rows greatest, words, y, address
    rows = rows_inside(y)
    top = address + rows_above(y) * (BLOCK * words)
    for column, 0, block
        .vector best(words)
        .scalar row
        clear best, words
        set row, top + column * words
        repeat.plain rows
            keep_greater best, [row], words
            set row, row + BLOCK * words
        end
        keep_greater best, [greatest], words
        compare_column column, margin_pes, result_width
        .for k, 0, words
            vmov.lt [greatest + k], best(k)
        .endfor
    end
.endmacro

# Passes those along the ring and then down the grid, so that PE 0 can give the greatest of all to `label`.
.macro find_greatest label, greatest, words
    .vector best(words)
    .for k, 0, words
        vmov best(k), [greatest + k]
    .endfor
    .for turn, 0, 2
        repeat.plain SIDE - 1
            .for k, 0, words
                route best(k)
                vmov [greatest + k], turn == 0 ? left : up
            .endfor
            keep_greater best, [greatest], words
        end
    .endfor
    vcmp id, 0
    .for k, 0, words
        .scalar digit
        vmov.eq.u sum, best(k)
        pop digit
        sh digit, label + 2 * k
    .endfor
.endmacro

# A histogram has `count` bins of 16 bits in each PE, and totals of 32 in data memory. They come in whole groups.
BINS_IN_GROUP = 16

.procedure clear_counts(scalar totals, bins, count)
    for.plain bin, bins, bins + count
        vmov [bin], 0
        sw 0, 0(totals)
        set totals, totals + 4
    end
.endprocedure

.macro count_rows totals, bins, count, y, address
    .region pixels, 0
    .region tallies, bins
    .barrier
    .vector one
    vmov one, 1
    rows = rows_inside(y)
    top = address + rows_above(y) * BLOCK
    for column, 0, block
        .scalar row
        compare_column column, margin_pes, result_width
        set row, top + column
        repeat.compact rows
            .vector bin
            vsel.ge bin, v0, [pixels + row]
            vadd.lt [tallies + bin], one, [tallies + bin]
            set row, row + BLOCK
        end
    end
    SAFE_CHUNKS = 1 << floor(log2(0xffff / (BLOCK * ROWS)))
    if y + ROWS >= HEIGHT or (y + LAG) // ROWS % SAFE_CHUNKS == SAFE_CHUNKS - 1
        call collect_counts(totals, bins, count)
    end
.endmacro

.procedure collect_counts(scalar totals, bins, count)
    repeat count // BINS_IN_GROUP
        repeat.plain BINS_IN_GROUP
            vmov.u sum, [bins]
            vmov [bins], 0
            set bins, bins + 1
        end
        repeat.plain BINS_IN_GROUP
            .scalar found
            pop found
            sw lw(totals) + found, 0(totals)
            set totals, totals + 4
        end
    end
.endprocedure

.procedure store_counts(scalar start, totals, count)
    single_row 2 * count
    dmastore.c start, totals
    dmawait 0
.endprocedure

# Moves `length` numbers of `lines` lines, a line for each PE, which are columns for axis 0 and else rows.
.macro deal_lines axis, lines, length, words, stride
    .if axis == 0
        rectangle lines * words, length, stride
        deal words, words, 0
    .else
        record_in_each_pe lines, length * words, stride
    .endif
.endmacro

# The running sums, or maxima, along an axis of `source`. `target` gets them all, or the last of each line.
.macro scan_lines source, source_bytes, is_signed, target, target_bytes, height, width, axis, adds, keeps_all
    PIECE = 64                              # of a line
    LINES = axis == 0 ? width : height
    LINE_LENGTH = axis == 0 ? height : width
    source_words = ceil(source_bytes / 2)
    words = ceil(target_bytes / 2)
    .region numbers, 0
    .region totals, PIECE * source_words
    for line, 0, LINES, PES
        .vector running(words)
        lines = min(LINES - line, PES)
        clear running, words
        for done, 0, LINE_LENGTH, PIECE
            .scalar number, total
            length = min(LINE_LENGTH - done, PIECE)
            pixel = axis == 0 ? done * width + line : line * width + done
            deal_lines axis, lines, length, source_words, width * source_bytes
            load_words source_bytes, lw(source) + pixel * source_bytes, 0
            dmawait 0
            set number, 0
            set total, 0
            repeat.plain length, 1
                .if adds
                    add_number running, [numbers + number], source_words, is_signed, words
                .else
                    keep_greater running, [numbers + number], words
                .endif
                .for k, 0, keeps_all ? words : 0
                    vmov [totals + total + k], running(k)
                .endfor
                set number, number + source_words
                set total, total + words
            end
            .if keeps_all
                deal_lines axis, lines, length, words, width * target_bytes
                store_words target_bytes, lw(target) + pixel * target_bytes, PIECE * source_words
            .endif
        end
        .if not keeps_all
            .for k, 0, words
                vmov [totals + k], running(k)
            .endfor
            deal_lines 0, lines, 1, words, 0
            store_words target_bytes, lw(target) + line * target_bytes, PIECE * source_words
        .endif
    end
    dmawait 0
.endmacro

.macro add_number running, number, number_words, is_signed, words
    .for k, 0, words
        .if k == 0
            vmov.u acc, running(k)
        .else
            vmcc.u acc, running(k), 1
        .endif
        .if k >= number_words
            vmac running(k), v0, 0
        .elif is_signed and k + 1 == number_words
            vpassb.mac running(k), v0, [number + k], 1
        .else
            vpassb.mac.u running(k), v0, [number + k], 1
        .endif
    .endfor
.endmacro
