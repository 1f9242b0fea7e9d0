# Inverse quantisation of the blocks, in place. The coefficients come out in sixteenths.

.include "layout.inc"

.macro dequantise_levels makes_odd
    .scalar weight
    set weight, weights + 2 * 64 * (first >= 4 * 64)
    for n, first, first + 64
        .vector step
        vand.mul.u.m step, weight_mask, lhu(weight), quantiser
        set weight, weight + 2
        .for block, 0, 2
            .vector capped, value
            level = [coefficients + 64 * block + n]
            vmin capped, level, 1
            vmax.mul acc, capped, -1, half_step
            vmac value, level, 16
            vgate.mul acc, minus_one, value, -255   # only if negative: the shift then truncates towards zero
            vmac.m.s value, value, step
            .if makes_odd                   # an even value moves towards zero, and zero stays
                .vector scale, is_positive
                vmin.mul.u scale, value, 1, 16
                vmax is_positive, capped, 0
                vsub value, value, is_positive
                vor.mul.s value, value, 1, scale
            .else
                vmul.s value, value, 16     # saturates to 12 bits
            .endif
            vand value:level, value, 0xfff0
            .if not makes_odd
                vxor parity(block), parity(block), value
            .endif
        .endfor
    end
.endmacro

.procedure dequantise
    .vector quantiser, weight_mask, half_step, dc_scale, minus_one
    vmov minus_one, -1
    vsub.mul half_step, [record + macroblock.is_intra], 1, -8
    vmul dc_scale, [record + macroblock.is_intra], 16 * lw(dc_multiplier)

    # Each PE takes its own byte of a weight, and its quantiser makes up for that byte's place.
    vcmp [record + macroblock.is_intra], 0
    vmov weight_mask, 0x00ff
    vmov.ne weight_mask, 0xff00
    vmul quantiser, [record + macroblock.quantiser], 256
    vmov.ne quantiser, [record + macroblock.quantiser]

    for first, 0, 64 * block_count(), 2 * 64
        .vector dc(2), parity(2)
        pair = [coefficients + first]

        # An intra block's DC value has a rule of its own, so it is taken out meanwhile.
        .for block, 0, 2
            vmul dc(block), [pair + 64 * block], dc_scale
            vmov.ne [pair + 64 * block], 0
        .endfor

        # Against drift between decoders, MPEG-1 makes each value odd, and MPEG-2 their sum.
        if lw(is_mpeg1)
            dequantise_levels 1
        else
            .for block, 0, 2
                vxor parity(block), dc(block), 16
            .endfor
            dequantise_levels 0
            .for block, 0, 2
                vand parity(block), parity(block), 16
                vxor [pair + 64 * block + 63], [pair + 64 * block + 63], parity(block)
            .endfor
        end
        .for block, 0, 2
            vmov.ne [pair + 64 * block], dc(block)
        .endfor
    end
.endprocedure
