# The inverse DCT of the blocks, whose coefficients are in sixteenths: down the columns, and then along the rows.

.include "layout.inc"

.function wave(place, frequency) = frequency == 0 ? sqrt(0.5) : cos((2 * place + 1) * frequency * PI / 16)
.function basis(place, frequency) = round(32768 * wave(place, frequency))

# Eight values, `pitch` words apart from `line` on, to result(0..7). Mirrored places share their even frequencies, so
# one follows from the other by taking the odd ones away twice.
.macro transform_line line, pitch, rounds
    .vector amplitude(8)
    .for frequency, 0, 8
        vmov amplitude(frequency), [line + frequency * pitch]
    .endfor
    .for place, 0, 4
        .if rounds
            vmul.r.h acc, amplitude(2), basis(place, 2)
        .else
            vmul acc, amplitude(2), basis(place, 2)
        .endif
        vmac acc, amplitude(6), basis(place, 6)
        .if basis(place, 4) > 0             # frequencies 0 and 4 differ only in sign
            vadd.mac acc, amplitude(0), amplitude(4), basis(0, 0)
        .else
            vsub.mac acc, amplitude(0), amplitude(4), basis(0, 0)
        .endif
        .for k, 0, 4
            vmac.h.s k == 3 ? result(place) : acc, amplitude(2 * k + 1), basis(place, 2 * k + 1)
        .endfor
        .for k, 0, 4
            vmac.h.s k == 3 ? result(7 - place) : acc, amplitude(2 * k + 1), -2 * basis(place, 2 * k + 1)
        .endfor
    .endfor
.endmacro

# In place.
.procedure transform_columns
    for block, 0, 64 * block_count(), 64
        for.compact column, block, block + 8
            .function result(place) = [coefficients + column + 8 * place]
            transform_line [coefficients + column], 8, 1
        end
    end
.endprocedure

# A block's rows go `row_step` apart from sample `first` on, and its columns `pitch` apart.
.macro transform_block block, first, row_step, pitch
    for.compact row, 64 * block, 64 * block + 64, 8
        .vector result(8)
        transform_line [coefficients + row], 1, 0
        .for place, 0, 8
            vmul.r.h [samples + place * pitch + first], result(place), 65536 / 16
        .endfor
        vadd first, first, row_step
    end
.endmacro

# Leaves the residual in `samples`.
.procedure transform_rows
    .vector first, row_step, lower_blocks

    # With field DCT, a block holds every second line, unless it is the only one of its colour.
    vadd.mul row_step, [record + macroblock.has_field_dct], 1, 16
    vcmp [record + macroblock.has_field_dct], 0
    vmov lower_blocks, 8 * 16
    vmov.ne lower_blocks, 16
    for block, 0, 4
        vmul acc, lower_blocks, block >> 1
        vmac first, block & 1, 8
        transform_block block, first, row_step, 1
    end
    if not lw(is_422)
        vmov row_step, 16
    end
    for block, 4, block_count()
        vmul acc, lower_blocks, (block >> 1) - 2
        vmac first, CHROMA_SAMPLES + (block & 1), 1
        transform_block block, first, row_step, 2
    end
.endprocedure
