# The walk over an image that every traced kernel shares. docs/kernels.md has a drawing.
#
# The image is cut into strips, in which each PE owns `block` neighbouring columns, and a strip into chunks of ROWS
# rows. A plane holds one image's chunk in local memory, below the last rows of the chunk before and between halos of
# its neighbours' columns. Inputs and results have two sides: one is in work while the other is in transfer.
#
# A kernel defines the constants BLOCK (the largest block), ROWS, SIDE_WORDS, STORES (for each chunk), LAG (the rows that
# its results are behind its inputs), REACH_LEFT and REACH_RIGHT; and the procedures `prepare`, `load` and `compute`.

.include "transfers.inc"

.scalar strip_x, strip_width, block
.scalar last_pe, last_column                # where the strip ends
.scalar margin_pes, result_width            # the strip gives that many columns, from that PE on
.scalar side                                # 0 or SIDE_WORDS

.procedure main
    .scalar done                            # columns
    call prepare
    set done, 0
    while done < lw(image_width)
        call plan_strip(done)
        set side, 0
        call load(0, side)
        dmawait 0
        for y, 0, lw(image_height) + LAG, ROWS
            dmawait STORES
            call load(y + ROWS, SIDE_WORDS - side)
            call compute(y)
            set side, SIDE_WORDS - side
        end
        set done, done + result_width
    end
.endprocedure

# A strip takes both of its ends for edges of the image, so where they are not, it gives no results within reach of them.
.procedure plan_strip(scalar done)
    width = lw(image_width)
    set margin_pes, 0
    if done == 0
        set block, min(BLOCK, (width + PES - 1) // PES)
    else
        set block, min(BLOCK, (width - done + (REACH_LEFT + BLOCK - 1 + PES - 1)) // PES)
        set margin_pes, (block + (REACH_LEFT - 1)) // block
    end
    set strip_x, done - margin_pes * block
    set strip_width, min(width - strip_x, PES * block)
    set last_pe, (strip_width - 1) // block
    set last_column, strip_width - 1 - last_pe * block
    set result_width, strip_x + strip_width - done
    if strip_x + strip_width < width
        set result_width, result_width - REACH_RIGHT
    end
.endprocedure

# Loads the chunk that starts at row `y` of an image with pixels of `bytes` bytes.
.macro load_rows image, bytes, y, address, pitch
    rectangle strip_width, max(min(lw(image_height) - y, ROWS), 0), lw(image_width) * bytes
    deal block, pitch, 0
    start = lw(image) + (min(y, lw(image_height) - 1) * lw(image_width) + strip_x) * bytes
    .if bytes == 1
        dmaload.b start, address
    .else
        dmaload start, address
    .endif
.endmacro

# Of a chunk of results that starts at row `y`, the rows that are inside the image.
.function rows_above(y) = max(-y, 0)
.function rows_inside(y) = max(min(lw(image_height) - y, ROWS) - rows_above(y), 0)

.macro store_rows image, bytes, y, address
    words = ceil(bytes / 2)
    rectangle result_width * words, rows_inside(y), lw(image_width) * bytes
    deal block * words, BLOCK * words, 0
    start = lw(image) + (max(y, 0) * lw(image_width) + strip_x + margin_pes * block) * bytes
    first = in_pe(margin_pes, address + min(rows_above(y), ROWS) * (BLOCK * words))
    .if bytes == 1
        dmastore.b start, first
    .else
        dmastore start, first
    .endif
.endmacro

# Adds one word of each of a chunk's results to the 64-bit number at `total`.
.procedure add_rows(scalar total, word, words, is_signed, y, address)
    .vector low, high
    rows = rows_inside(y)
    pitch = BLOCK * words
    .scalar top
    set top, address + word + rows_above(y) * pitch
    vmov low, 0
    vmov high, 0
    for column, 0, block
        .vector x
        .scalar row
        vsub.mul acc, id, margin_pes, block
        vmac x, column, 1
        vcmp.u x, result_width
        vmov.u acc, low
        vmac acc, high, 65536
        set row, top
        set top, top + words
        if is_signed
            repeat.plain rows
                vpassb.mac acc, v0, [row], 1
                set row, row + pitch
            end
        else
            repeat.plain rows
                vpassb.mac.u acc, v0, [row], 1
                set row, row + pitch
            end
        end
        vmac.lt low, v0, 0
        vmac.h.lt high, v0, 0
    end
    .scalar part(2)
    vmov.u sum, low
    vmov sum, high
    .for half, 0, 2
        .scalar carry
        pop part(half)
        shift = 16 * (word + half)
        addend = part(half) << 8 * (word + half) << 8 * (word + half)
        lower = lw(total) + addend
        sltu carry, lower, addend
        sw lower, 0(total)
        sw lw(total + 4) + carry + (part(half) >> min(32 - shift, 31)), 4(total)
    .endfor
.endprocedure

# Fills the halos of a chunk that starts at `address`. A halo that is wider than a block fills from the neighbour's.
.macro exchange_columns address, pitch, left_halo, right_halo
    .scalar row, beyond, edge
    .if right_halo > 0
        vcmp id, last_pe
        if last_column + 1 < block
            set edge, address + last_column
            repeat.plain ROWS
                .for k, 1, right_halo + 1
                    vmov.eq [edge + k], [edge]
                .endfor
                set edge, edge + pitch
            end
        end
        set row, address
        set beyond, address + block
        set edge, address + last_column
        repeat.plain ROWS
            .for k, 0, right_halo
                route [row + k]
                vsel.ge [beyond + k], [edge], right
            .endfor
            set row, row + pitch
            set beyond, beyond + pitch
            set edge, edge + pitch
        end
    .endif
    .if left_halo > 0
        vcmp id, 0
        set row, address
        set beyond, address + block
        repeat.plain ROWS
            .for k, 1, left_halo + 1
                route [beyond - k]
                vsel.eq [row - k], [row], left
            .endfor
            set row, row + pitch
            set beyond, beyond + pitch
        end
    .endif
.endmacro

# Repeats the image's first and last row into the rows of a plane that are outside it. The plane's rows start at
# `address` with row `y`, and `history` of them come before its chunk.
.procedure repeat_rows(scalar address, pitch, history, y)
    .scalar word, other
    if y + history <= 0 and y + history + ROWS > 0
        set word, address - y * pitch
        set other, word + pitch
        repeat.plain -y * pitch
            vmov [word - 1], [other - 1]
            set word, word - 1
            set other, other - 1
        end
    end
    inside = max(lw(image_height) - y, history)
    if inside < history + ROWS
        set word, address + inside * pitch
        set other, word - pitch
        repeat.plain (history + ROWS - inside) * pitch
            vmov [word], [other]
            set word, word + 1
            set other, other + 1
        end
    end
.endprocedure

# Copies the last rows of a plane to where the next chunk needs them. The count of words is even.
.procedure carry_rows(scalar to, from, words)
    repeat.plain words // 2
        vmov [to], [from]
        vmov [to + 1], [from + 1]
        set to, to + 2
        set from, from + 2
    end
.endprocedure
