# Adds the prediction to the residual in SAMPLES, and clamps it. About 4500 cycles.
#
# Every sample is (a + b + c + d + 2) / 4. Where a vector has no half, the address modifiers make the neighbours the
# sample itself, so that all PEs take the same steps.

.include "lib/scalar.inc"
.include "layout.inc"

.function beside(direction) = v(1 + 3 * direction)
.function below(direction) = v(2 + 3 * direction)
.function diagonal(direction) = v(3 + 3 * direction)
.function direction_weight(direction) = v(7 + direction)    # / 32768

.macro compensate_field field, is_chroma
    pitch_here = is_chroma ? CHROMA_PITCH : LUMA_PITCH
    line_step = v9
    vadd.mul line_step, [PREDICTS_FIELDS], 1, pitch_here
    .for direction, 0, 2
        .for axis, 0, 2
            vector = [VECTORS + 4 * direction + 2 * field + axis]
            half = v(16 + 2 * direction + axis)
            .if is_chroma                   # its vector is halved towards zero
                vmul.u.h half, vector, 2
                vadd.mul.h half, vector, half, 32768
            .else
                vmov half, vector
            .endif
        .endfor
    .endfor
    .for direction, 0, 2
        vand.mul beside(direction), v(16 + 2 * direction), 1, 1 + is_chroma
        vand.mac diagonal(direction), v(17 + 2 * direction), 1, line_step
        vand.mul below(direction), v(17 + 2 * direction), 1, line_step
    .endfor
    li $s1, SOURCES + is_chroma * CHROMA_SOURCE + field * pitch_here
    li $s2, (is_chroma ? CHROMA_SAMPLES : SAMPLES) + field * 16
    li $a0, 2 * pitch_here
    jal compensate_lines
    li $a1, is_chroma ? 4 : 8
.endmacro

.routine compensate
    move $t7, $ra
    .for direction, 0, 2
        vcmp [USES_DIRECTION + 1 - direction], 0
        vmul direction_weight(direction), [USES_DIRECTION + direction], 32768
        vmul.ne direction_weight(direction), [USES_DIRECTION + direction], 16384
    .endfor
    dmawait 0
    .for n, 0, 4
        compensate_field n % 2, n // 2
    .endfor
    return_from $t7
.endroutine

# In: $s1, the first forward source; $s2, the first residual; $a0, from one source line to the next; $a1, the lines.
.routine compensate_lines
    .function prediction(direction, k) = v(16 + 8 * direction + k)
    loop $a1, done
    .for half, 0, 2
        .for direction, 0, 2
            .for k, 0, 8
                source = [$s1 + direction * SOURCE_WORDS + 8 * half + k]
                vadd.mul.r.h acc, source, [source + beside(direction)], 16384
                vmac acc, [source + below(direction)], 16384
                vmac.h prediction(direction, k), [source + diagonal(direction)], 16384
            .endfor
        .endfor
        .for k, 0, 8
            vadd.mul.r.h.cu acc, prediction(0, k), prediction(0, k), direction_weight(0)
            vadd.mac.cu acc, prediction(1, k), prediction(1, k), direction_weight(1)
            vmac.h.us prediction(0, k), [$s2 + 8 * half + k], 65536
        .endfor
        .for k, 0, 8
            vmin [$s2 + 8 * half + k], prediction(0, k), 255
        .endfor
    .endfor
    addu $s1, $s1, $a0
    addiu $s2, $s2, 2 * 16
done:
    return_from $ra
.endroutine
