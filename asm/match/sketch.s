# A descriptor's sketch: some of its coordinates in another orthonormal basis, as bytes. Leaving coordinates out, shifting
# them and clamping them can only bring two descriptors closer, so
#
#     |sketch of q - sketch of d|  <=  SKETCH_GAIN |q - d| + SKETCH_SLACK
#
# for any bytes at all. The basis is made of waves: Fourier's around a cell's 8 bins, times sines down and across the 4x4
# cells. The program that includes this file first defines SKETCH_WORDS, which is half the number of coordinates.

.include "queries.s"
.include "coordinates.inc"

# Channel 0 is a cell's mean. Then come the cosine and the sine of 1, 2 and 3 turns, and the cosine of 4.
CHANNELS = 8
.function turns_of(channel) = (channel + 1) // 2
.function is_sine(channel) = channel > 0 and channel % 2 == 0
.function around(channel, bin) = cos((turns_of(channel) * bin / 4 - is_sine(channel) / 2) * PI) / (turns_of(channel) % 4 == 0 ? sqrt(8) : 2)
.function along(order, place) = sqrt(2 / 5) * sin((order + 1) * (place + 1) * PI / 5)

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

# Terms of the sine of this order, over four values.
.macro add_sine target, is_first, a, b, c, d, order, scale
    add_folded acc, is_first, order % 2, a, d, scale * along(order, 0)
    add_folded target, 0, order % 2, b, c, scale * along(order, 1)
.endmacro

.macro wave_across target, is_first, wave, share
    row = [cells + 16 * (wave >> 8) + 4 * (wave >> 4 & 3)]
    add_sine target, is_first, [row], [row + 1], [row + 2], [row + 3], wave % 16, SCALE / FINE * share
.endmacro

.macro coordinate k, first, second, degrees, byte_of_zero
    .if k < 2 * SKETCH_WORDS
        wave_across degrees == 0 ? bytes(k) : acc, 1, first, cos(degrees * PI / 180)
        .if degrees != 0
            wave_across bytes(k), 0, second, sin(degrees * PI / 180)
        .endif
        vadd.us bytes(k), bytes(k), byte_of_zero
        .if k % 2 == 1
            vmin.mul acc, bytes(k - 1), 255, first_factor
            vmin.mac [packed + k // 2], bytes(k), 255, second_factor
        .endif
    .endif
.endmacro

# Gives the descriptors at `at` their sketches, and those sketches' spreads / 32. `vbytes` wants the bytes of one side
# swapped, which `is_query` decides. Memory is mostly read as operand b, which leaves the other port to the next batch.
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
            wave_around [cells + 16 * channel + cell], bins, channel
        .endfor
        set word, word + 4
    end

    for.plain first, 0, 16 * CHANNELS, 16
        .for column, 0, 4
            .vector value(4)
            .for row, 0, 4
                vmov value(row), [cells + 4 * row + column + first]
            .endfor
            .for order, 0, 4
                add_sine [cells + 4 * order + column + first], 1, value(0), value(1), value(2), value(3), order, 1
            .endfor
        .endfor
    end

    .vector bytes(2 * SKETCH_WORDS)
    first_factor = 1 << 8 * is_query
    second_factor = 257 - first_factor
    all_coordinates
    call low, high, swap_bytes(SKETCHING_END - SKETCH_WORDS, at + SKETCH, SKETCH_WORDS)
    vmul.u acc, low, -65536 / 32
    vmcc [at + SKETCH_SPREAD], high, -65536 / 32
.endprocedure
