# Inverse quantisation of the six blocks, in place. The coefficients come out in sixteenths.

.include "layout.inc"

.macro dequantise_levels makes_odd
    .vector matrix, half_step
    vmul matrix, [record + macroblock.is_intra], 64
    vsub.mul half_step, [record + macroblock.is_intra], 1, -8
    for.compact n, 0, 64
        .vector step
        vmul step, [weights + n + matrix], quantiser
        .for block, 0, 6
            .vector sign, value
            level = [coefficients(block) + n]
            vmin sign, level, 1
            vmax sign, sign, -1
            vmul acc, sign, half_step
            vmac value, level, 16
            vmin.mul acc, sign, 0, -255     # so that the shift truncates towards zero
            vmac.m.s value, value, step
            .if makes_odd
                .vector is_odd
                vmin sign, value, 1
                vmax sign, sign, -1
                vand is_odd, value, 1
                vmov acc, value
                vsub.mac value, is_odd, 1, sign
            .endif
            vmul.s value, value, 16         # saturates to 12 bits
            vand value:level, value, 0xfff0
            .if not makes_odd
                vxor parity(block), parity(block), value
            .endif
        .endfor
    end
.endmacro

.procedure dequantise
    .vector quantiser, dc_scale, dc(6), parity(6)
    vmov quantiser, [record + macroblock.quantiser]

    # An intra block's DC value has a rule of its own, so it is taken out meanwhile.
    vmul dc_scale, [record + macroblock.is_intra], 16 * lw(dc_multiplier)
    vcmp [record + macroblock.is_intra], 0
    .for block, 0, 6
        vmul dc(block), coefficients(block), dc_scale
        vmov.ne coefficients(block), 0
    .endfor

    # Against drift between decoders, MPEG-1 makes each value odd, and MPEG-2 their sum.
    if lw(is_mpeg1)
        dequantise_levels 1
    else
        .for block, 0, 6
            vxor parity(block), dc(block), 16
        .endfor
        dequantise_levels 0
        .for block, 0, 6
            vand parity(block), parity(block), 16
            vxor [coefficients(block) + 63], [coefficients(block) + 63], parity(block)
        .endfor
    end
    .for block, 0, 6
        vmov.ne coefficients(block), dc(block)
    .endfor
.endprocedure
