# In: six blocks of COEFFICIENTS / 16. Out: their residuals, each at its place in SAMPLES. About 5700 cycles.

.include "lib/scalar.inc"
.include "layout.inc"

.function wave(place, frequency) = frequency == 0 ? sqrt(0.5) : cos((2 * place + 1) * frequency * PI / 16)
.function basis(place, frequency) = round(32768 * wave(place, frequency))

# Eight values, `pitch` words apart from $s1 on, to result(0..7). Mirrored places share their even frequencies, so one
# follows from the other by taking the odd ones away twice.
.macro transform_line pitch, rounds
    .function amplitude(frequency) = v(16 + frequency)
    .for k, 0, 8
        frequency = k < 4 ? 4 * (k % 2) + k // 2 * 2 : 2 * k - 7
        vmov amplitude(frequency), [$s1 + frequency * pitch]
    .endfor
    .for place, 0, 4
        .if rounds and basis(place, 4) > 0
            vadd.mul.r.h acc, amplitude(0), amplitude(4), basis(0, 0)
        .elif rounds
            vsub.mul.r.h acc, amplitude(0), amplitude(4), basis(0, 0)
        .elif basis(place, 4) > 0
            vadd.mul acc, amplitude(0), amplitude(4), basis(0, 0)
        .else
            vsub.mul acc, amplitude(0), amplitude(4), basis(0, 0)
        .endif
        vmac acc, amplitude(2), basis(place, 2)
        vmac acc, amplitude(6), basis(place, 6)
        .for k, 0, 4
            vmac.h.s k == 3 ? result(place) : acc, amplitude(2 * k + 1), basis(place, 2 * k + 1)
        .endfor
        .for k, 0, 4
            vmac.h.s k == 3 ? result(7 - place) : acc, amplitude(2 * k + 1), -2 * basis(place, 2 * k + 1)
        .endfor
    .endfor
.endmacro

row_place = v1                              # in SAMPLES
row_step = v2

# Eight rows from $s1 on, to samples `pitch` words apart.
.macro transform_rows pitch
    .function result(place) = v(24 + place)
    loop $t0, done
    transform_line 1, 0
    .for k, 0, 8
        place = k % 2 == 0 ? k // 2 : 7 - k // 2
        vmul.r.h [SAMPLES + place * pitch + row_place], result(place), 65536 / 16
    .endfor
    vadd row_place, row_place, row_step     || addiu $s1, $s1, 8
done:
.endmacro

.routine inverse_dct
    .function result(place) = [$s1 + 8 * place]
    block = $t1

    li $t0, 8
    li $s1, COEFFICIENTS
    li $t1, COEFFICIENTS + 6 * 64
vertical:
    loop $t0, transformed
    transform_line 8, 1
    addiu $s1, $s1, 1
transformed:
    addiu $s1, $s1, 64 - 8
    bne $s1, $t1, vertical
    nop

    # With field DCT, a luma block holds every second line.
    vcmp [HAS_FIELD_DCT], 0                 || li $s1, COEFFICIENTS
    vadd.mul row_step, [HAS_FIELD_DCT], 1, 16   || li block, 0
luma:
    srl $t2, block, 1
    andi $t3, block, 1
    vmul acc, $t3, 8
    vmac row_place, $t2, 16
    vmac.eq row_place, $t2, 7 * 16
    transform_rows 1
    sltiu $t2, block, 3
    bnez $t2, luma
    addiu block, block, 1

    vmov row_step, 16                       || li block, CHROMA_SAMPLES - SAMPLES
chroma:
    vmov row_place, block
    transform_rows 2
    andi $t2, block, 1
    beqz $t2, chroma
    addiu block, block, 1
    return_from $ra
.endroutine
