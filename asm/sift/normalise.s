# Turns a descriptor's 128 sums into its bytes.

.include "lib/pe_math.inc"
.include "window.inc"

VALUES = 128
.region values, HISTOGRAM                   # in cells that no descriptor uses
.region roots, HISTOGRAM + VALUES

.data
.align 2
byte_roots:
    .for value, 0, 256
        .half round(256 * sqrt(value))
    .endfor
.text

# numerator / denominator, in units of 1 / 32768.
.procedure ratio_of(vector numerator(1), denominator(1)) -> vector ratio(1)
    divide ratio, numerator, denominator, 1
.endprocedure

.procedure root_of(vector low, high) -> vector root
    square_root root, low, high
.endprocedure

# Adds the squares of `count` terms to a total of two words.
.macro add_squares total, terms, count
    vmov.u acc, total(0)
    .for k, 0, count
        vmac k == count - 1 ? total(0) : acc, terms(k), terms(k)
    .endfor
    vmcc total(1), total(1), 1
.endmacro

# Normalises the values, whose squares have been summed, clips them at 0.2, and normalises them to 512.
.procedure normalise_descriptor(vector squares(2))
    GROUP = 8
    .vector norm, ceiling, length, factor, inverse
    call norm, root_of(squares)
    vmul.u.r.h ceiling, norm, round(0.2 * 65536)
    vmax ceiling, ceiling, 1
    vmov squares(0), 0
    vmov squares(1), 0
    for.plain first, 0, VALUES, GROUP
        .vector clipped(GROUP)
        .for k, 0, GROUP
            vmin clipped(k), [values + first + k], ceiling
        .endfor
        add_squares squares, clipped, GROUP
    end

    call norm, root_of(squares)
    vmax.u.s length, norm, 1
    normalise length, factor
    call inverse, ratio_of(1024, length)
    for word, 0, VALUES
        .vector value
        vmin.mul.cu value, [values + word], ceiling, factor
        vmul.r.h [values + word], value, inverse
    end
.endprocedure

# RootSIFT: each byte becomes 512 sqrt(byte / the sum of all bytes).
.procedure take_roots
    for.compact value, 0, 256
        vmov [roots + value], lhu(2 * value + byte_roots)
    end
    .vector total, root, inverse
    vmov acc, 0
    for.plain word, 0, VALUES
        vmin.mac total, [values + word], 255, 1
    end
    vmax total, total, 255                  # less only if all are 0
    call root, root_of(0, total)
    call inverse, ratio_of(1024, root)
    for.compact word, 0, VALUES
        .vector byte
        vmin.u byte, [values + word], 255
        vmul.r.h.cu [values + word], [roots + byte], inverse
    end
.endprocedure

.procedure pack_descriptor
    .scalar value
    set value, 0
    for.plain word, OUTPUT + feature.descriptor, OUTPUT + feature.WORDS
        vmin acc, [values + value], 255
        vmin.mac [word], [values + value + 1], 255, 256
        set value, value + 2
    end
.endprocedure
