# Adds the mean of the predictions to the residual in `samples`, and clamps it.
#
# Every predicted sample is (a + b + c + d + 2) / 4. Where a vector has no half, the address modifiers make the
# neighbours the sample itself, so that all PEs take the same steps.

.include "layout.inc"

.procedure compensate(scalar planes)
    .vector share(2)                        # of each prediction, / 32768
    .for prediction, 0, 2
        vcmp [motion + macroblock.uses_prediction + 1 - prediction], 0
        vmul share(prediction), [motion + macroblock.uses_prediction + prediction], 32768
        vmul.ne share(prediction), [motion + macroblock.uses_prediction + prediction], 16384
    .endfor
    for is_chroma, planes == CHROMA, 1 + (planes != LUMA)
        for half, 0, 2
            call compensate_half(share, is_chroma, half)
        end
    end
.endprocedure

.procedure compensate_half(vector share(2), scalar is_chroma, half)
    .vector line_step, beside(2), below(2), diagonal(2)
    .scalar source, sample, sample_step
    pitch = LUMA_PITCH + is_chroma * (CHROMA_PITCH - LUMA_PITCH)
    skips_lines = is_chroma > lw(is_422)
    lines = 8 >> skips_lines
    vadd.mul line_step, [motion + macroblock.predicts_fields], 1 + lw(is_field), pitch
    .for prediction, 0, 2
        .vector x, y
        vmov x, [motion + macroblock.vectors + 4 * prediction + 2 * half]
        vmov y, [motion + macroblock.vectors + 4 * prediction + 2 * half + 1]
        if is_chroma
            halve x
        end
        if skips_lines
            halve y
        end
        vand.mul beside(prediction), x, 1, 1 + is_chroma
        vand.mac diagonal(prediction), y, 1, line_step
        vand.mul below(prediction), y, 1, line_step
    .endfor

    set source, (1 - is_chroma) * LUMA_SOURCE + half * pitch
    if lw(is_field)
        set sample, is_chroma * CHROMA_SAMPLES + half * lines * 16
        set sample_step, 16
    else
        set sample, is_chroma * CHROMA_SAMPLES + half * 16
        set sample_step, 2 * 16
    end
    repeat.plain lines, 4
        .vector result(16)
        .for k, 0, 16
            .vector predicted(2)
            .for prediction, 0, 2
                corner = [sources + source + prediction * SOURCE_WORDS + k]
                vadd.mul.r.h acc, corner, [corner + beside(prediction)], 16384
                vmac acc, [corner + below(prediction)], 16384
                vmac.h predicted(prediction), [corner + diagonal(prediction)], 16384
            .endfor
            vadd.mul.r.h.cu acc, predicted(0), predicted(0), share(0)
            vadd.mac.cu acc, predicted(1), predicted(1), share(1)
            vmac.h.us result(k), [samples + sample + k], 65536
        .endfor
        .for k, 0, 16
            vmin [samples + sample + k], result(k), 255
        .endfor
        set source, source + 2 * pitch
        set sample, sample + sample_step
    end
.endprocedure

# Towards zero.
.macro halve value
    .vector is_negative
    vsrl is_negative, value, 15
    vadd.mul.h value, value, is_negative, 32768
.endmacro
