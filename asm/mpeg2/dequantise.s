# Inverse quantisation with saturation and mismatch control, in place. Out: coefficients / 16.
# The six blocks go through each step together, which hides the pipeline's latency. About 3600 cycles.

.include "layout.inc"

.routine dequantise
    step = v1                               # the matrix's entry times the quantiser
    half_step = v2
    quantiser = v3
    matrix = v4
    .function value(block) = v(5 + block)
    .function sign(block) = v(16 + block)
    .function parity(block) = v(22 + block)
    .function coefficient(block) = [$s1 + COEFFICIENTS + 64 * block]

    vmov quantiser, [QUANTISER]             || lw $t0, dc_multiplier
    vmul matrix, [IS_INTRA], 64             || li $s1, 0
    vsub.mul half_step, [IS_INTRA], 1, -8   || li $t1, 64
    .for block, 0, 6
        vmov parity(block), 16
    .endfor
    vmul step, [MATRICES], quantiser
    vcmp matrix, 0
    vmul.gt step, $t0, 16                   || loop $t1, done
    .for block, 0, 6
        vmin sign(block), coefficient(block), 1
    .endfor
    .for block, 0, 6
        vmax sign(block), sign(block), -1
    .endfor
    .for block, 0, 6
        vmul acc, sign(block), half_step
        vmac value(block), coefficient(block), 16
    .endfor
    .for block, 0, 6
        vmin.mul acc, sign(block), 0, -255  # so that the shift truncates towards zero
        vmac.m.s value(block), value(block), step
    .endfor
    vmul step, [$s1 + MATRICES + 1 + matrix], quantiser
    .for block, 0, 6
        vmul.s value(block), value(block), 16
    .endfor
    .for block, 0, 6
        vand value(block):coefficient(block), value(block), 0xfff0
    .endfor
    .for block, 0, 6
        vxor parity(block), parity(block), value(block) || addiu $s1, $s1, block == 5
    .endfor
done:
    .for block, 0, 6
        vand parity(block), parity(block), 16
    .endfor
    .for block, 0, 6
        vxor [coefficient(block) - 1], [coefficient(block) - 1], parity(block)
    .endfor
    return_from $ra
.endroutine
