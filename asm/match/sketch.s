# A descriptor's sketch: some of its coordinates in another orthonormal basis, as bytes. Leaving coordinates out, shifting
# them and clamping them can only bring two descriptors closer, so
#
#     |sketch of q - sketch of d|  <=  SKETCH_GAIN |q - d| + SKETCH_SLACK
#
# for any bytes at all. The basis has Fourier's waves around a cell's 8 bins, and sines down and across the 4x4 cells.
# The program that includes this file first defines which waves it keeps:
#
#     SKETCH_WORDS          half their number
#     waves_of(channel)     a mask, whose bit 4 j + i keeps the wave of order j down and i across

.include "queries.s"

# Channel 0 is a cell's mean. Then come the cosine and the sine of 1, 2 and 3 turns, and the cosine of 4.
CHANNELS = 8
.function turns_of(channel) = (channel + 1) // 2
.function is_sine(channel) = channel > 0 and channel % 2 == 0
.function around(channel, bin) = cos((turns_of(channel) * bin / 4 - is_sine(channel) / 2) * PI) / (turns_of(channel) % 4 == 0 ? sqrt(8) : 2)
.function along(order, place) = sqrt(2 / 5) * sin((order + 1) * (place + 1) * PI / 5)

.function is_kept(wave) = waves_of(wave // 16) >> wave % 16 & 1
.function kept_before(wave) = series(k, 0, wave, is_kept(k))
.function is_needed(channel, order) = (waves_of(channel) >> 4 * order & 15) != 0
.assert kept_before(16 * CHANNELS) == 2 * SKETCH_WORDS, "a sketch has a byte for each wave that is kept"

# Bin 0 has the keypoint's own direction, most of all in the middle. So three waves of the cosines are mostly of one sign.
.function byte_of_zero(wave) = wave == 16 or wave == 48 ? 64 : wave == 18 ? 160 : 128

SCALE = 0.7                                 # from a coordinate to its byte
FINE = 16                                   # the numbers on the way are times this
SKETCH_GAIN = 1.001 * SCALE                 # allows for the weights' rounding
# Each of the three steps rounds down, so each of its results differs by under one unit from what it should.
SKETCH_SLACK = sqrt(2 * SKETCH_WORDS) + 2 * SKETCH_GAIN * sqrt(16 * CHANNELS) / FINE

# For any share, (a + b)^2 <= (1 + share) a^2 + (1 + 1 / share) b^2. So in squared distances:
SHARE = 1 / 26
SQUARED_GAIN = (1 + SHARE) * pow(SKETCH_GAIN, 2)
SQUARED_SLACK = (1 + 1 / SHARE) * pow(SKETCH_SLACK, 2)

.region cells, ARRIVED_END                  # 16 words for each channel, which the waves down then replace
.region packed, ARRIVED_END + 16 * CHANNELS
SKETCHING_END = ARRIVED_END + 16 * CHANNELS + SKETCH_WORDS

# A term of a sum: `weight` times a - b if `is_odd`, or else times a + b.
.macro add_folded target, is_first, is_odd, a, b, weight
    .if is_first and is_odd
        vsub.mul.h target, a, b, round(65536 * weight)
    .elif is_first
        vadd.mul.h target, a, b, round(65536 * weight)
    .elif is_odd
        vsub.mac.h target, a, b, round(65536 * weight)
    .else
        vadd.mac.h target, a, b, round(65536 * weight)
    .endif
.endmacro

.macro wave_around target, bins, channel
    .function counts(bin) = abs(around(channel, bin)) > 0.1
    .for bin, 0, 4
        .if counts(bin)
            is_last = series(k, bin + 1, 4, counts(k)) == 0
            add_folded is_last ? target : acc, bin == is_sine(channel), turns_of(channel) % 2, bins(bin), bins(bin + 4), around(channel, bin)
        .endif
    .endfor
.endmacro

.macro wave_along target, values, order, scale
    add_folded acc, 1, order % 2, values(0), values(3), scale * along(order, 0)
    add_folded target, 0, order % 2, values(1), values(2), scale * along(order, 1)
.endmacro

# Gives the descriptors at `at` their sketches, and those sketches' spreads / 32. `vbytes` wants the bytes of one side
# swapped, which `is_query` decides. Memory is read as operand b, which leaves the other port to the next batch.
.procedure make_sketch(scalar at, is_query)
    .vector mask(2), low, high
    .scalar word
    .region descriptor, [word]
    vmov mask(0), 0xff00
    vmov mask(1), 0x00ff
    set word, at + SWAPPED
    for.compact cell, 0, 16
        .vector bins(8)
        .for pair, 0, 4
            vand.u.mul.m bins(2 * pair), mask(0), [descriptor + pair], FINE
            vand.mul bins(2 * pair + 1), mask(1), [descriptor + pair], FINE
        .endfor
        .for channel, 0, CHANNELS
            .if waves_of(channel) != 0
                wave_around [cells + 16 * channel + cell], bins, channel
            .endif
        .endfor
        set word, word + 4
    end

    for.plain column, 0, 4
        .for channel, 0, CHANNELS
            .vector values(4)
            .for row, 0, waves_of(channel) != 0 ? 4 : 0
                vmov values(row), [cells + 16 * channel + 4 * row + column]
            .endfor
            .for order, 0, 4
                .if is_needed(channel, order)
                    wave_along [cells + 16 * channel + 4 * order + column], values, order, 1
                .endif
            .endfor
        .endfor
    end

    .vector bytes(2 * SKETCH_WORDS)
    first_factor = 1 << 8 * is_query
    second_factor = 257 - first_factor
    .for row, 0, 4 * CHANNELS
        .if is_needed(row // 4, row % 4)
            .vector values(4)
            .for column, 0, 4
                vmov values(column), [cells + 4 * row + column]
            .endfor
            .for wave, 4 * row, 4 * row + 4
                .if is_kept(wave)
                    k = kept_before(wave)
                    wave_along bytes(k), values, wave % 4, SCALE / FINE
                    vadd.us bytes(k), bytes(k), byte_of_zero(wave)
                    .if k % 2 == 1
                        vmin.mul acc, bytes(k - 1), 255, first_factor
                        vmin.mac [packed + k // 2], bytes(k), 255, second_factor
                    .endif
                .endif
            .endfor
        .endif
    .endfor
    call low, high, swap_bytes(SKETCHING_END - SKETCH_WORDS, at + SKETCH, SKETCH_WORDS)
    vmul.u acc, low, -65536 / 32
    vmcc [at + SKETCH_SPREAD], high, -65536 / 32
.endprocedure
