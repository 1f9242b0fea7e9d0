# Converts SAMPLES to RGB, and stores that. chroma_weights are Cr's part in red, Cb's and Cr's in green, and Cb's in
# blue, / 32768. About 3300 cycles.

.include "transfers.s"

.routine convert_colours
    luma = $s1
    chroma = $s2
    rgb = $s3
    line = $t4
    LUMA_GAIN = round(65536 * 255 / 219)
    .function doubled(n) = v(1 + n)         # twice Cb and Cr, about zero
    .function primary(n) = v(17 + n)

    lw $t0, chroma_weights
    lw $t1, chroma_weights + 4
    lw $t2, chroma_weights + 8
    lw $t3, chroma_weights + 12
    lw $t5, is_progressive
    li luma, SAMPLES
    li rgb, RGB
    li line, 0
next_line:
    bnez $t5, chosen
    srl chroma, line, 1
    andi chroma, chroma, 6                  # in an interlaced frame, a line's chroma is of its own field
    andi $t6, line, 1
    or chroma, chroma, $t6
chosen:
    sll chroma, chroma, 4
    .for half, 0, 2
        .for n, 0, 8
            vsub.mul doubled(n), [chroma + CHROMA_SAMPLES + 8 * half + n], 128, 2
        .endfor
        .for quarter, 0, 2
            .for k, 0, 4
                x = 4 * quarter + k
                y = [luma + 8 * half + x]
                cb = doubled(x // 2 * 2)
                cr = doubled(x // 2 * 2 + 1)
                vsub.mul.r.h acc, y, 16, LUMA_GAIN
                vmac.h.us primary(3 * k), cr, $t0
                vsub.mul.r.h acc, y, 16, LUMA_GAIN
                vmac acc, cb, $t1
                vmac.h.us primary(3 * k + 1), cr, $t2
                vsub.mul.r.h acc, y, 16, LUMA_GAIN
                vmac.h.us primary(3 * k + 2), cb, $t3
            .endfor
            .for n, 0, 12
                vmin [rgb + 24 * half + 12 * quarter + n], primary(n), 255
            .endfor
        .endfor
    .endfor
    addiu luma, luma, 16
    addiu rgb, rgb, 3 * 16
    sltiu $t6, line, 15
    bnez $t6, next_line
    addiu line, line, 1
    store_macroblocks rgb_frame, 0, RGB, 16, 3
    return_from $ra
.endroutine
