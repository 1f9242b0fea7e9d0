# Converts `samples` to RGB pixels.

.include "layout.inc"

.procedure convert_colours
    LUMA_GAIN = round(65536 * 255 / 219)
    cr_in_red = lw(chroma_weights)
    cb_in_green = lw(chroma_weights + 4)
    cr_in_green = lw(chroma_weights + 8)
    cb_in_blue = lw(chroma_weights + 12)
    for line, 0, 16
        # Each chroma sample serves two columns. In 4:2:0 it also serves two lines, which if interlaced are of one field.
        .scalar chroma_line
        set chroma_line, line // 2
        if lw(is_422)
            set chroma_line, line
        elif not lw(is_progressive) and not lw(is_field)
            set chroma_line, line // 4 * 2 + line % 2
        end
        luma = [samples + 16 * line]
        chroma = [samples + CHROMA_SAMPLES + 16 * chroma_line]
        pixels = [rgb + 3 * 16 * line]
        .for pair, 0, 8
            .vector cb, cr                  # doubled, about zero
            vsub.mul cb, [chroma + 2 * pair], 128, 2
            vsub.mul cr, [chroma + 2 * pair + 1], 128, 2
            .for x, 2 * pair, 2 * pair + 2
                .vector primary(3)
                vsub.mul.r.h acc, [luma + x], 16, LUMA_GAIN
                vmac.h.us primary(0), cr, cr_in_red
                vsub.mul.r.h acc, [luma + x], 16, LUMA_GAIN
                vmac acc, cb, cb_in_green
                vmac.h.us primary(1), cr, cr_in_green
                vsub.mul.r.h acc, [luma + x], 16, LUMA_GAIN
                vmac.h.us primary(2), cb, cb_in_blue
                .for n, 0, 3
                    vmin [pixels + 3 * x + n], primary(n), 255
                .endfor
            .endfor
        .endfor
    end
.endprocedure
