# Covariances and deviations on the control unit, and its numbers with 20 bits of fraction, which wrap at 32 bits.

.include "lib/numbers64.s"
.include "layout.inc"

.data
.align 4
plane_sums:         .space 4 * (FIXED_PLANES + 1)
common_shift:       .word 0                 # that brings the covariances into 32 bits
narrowed:           .word 0
.text

# result = a b / ONE
.macro product result, a, b
    .scalar low, high
    wide_product low, high, a, b
    srl low, low, log2(ONE)
    set result, high << 32 - log2(ONE) | low
.endmacro

# Turns the sums of a plane's products with the first `count` planes into covariances times the square of the pixels.
.procedure centre_products(scalar sums, count, plane_sum)
    pixels = lw(plane_sums + 4 * ONES_PLANE)
    for.compact other, 0, 4 * count, 4
        .scalar low(2), high(2), borrow
        multu lw(sums), pixels
        mflo low(0)
        mfhi high(0)
        set high(0), high(0) + lw(sums + 4) * pixels
        wide_product low(1), high(1), lw(plane_sums + other), plane_sum
        sltu borrow, low(0), low(1)
        sw low(0) - low(1), 0(sums)
        sw high(0) - high(1) - borrow, 4(sums)
        set sums, sums + 8
    end
.endprocedure

# The root of the 64-bit variance at an address, after common_shift + 2 `shift` bits have been dropped. It has 14 or
# 15 bits, or is 0.
.procedure deviation_of(scalar variance) -> scalar root, shift
    .scalar bits, rest
    call bits, count_bits(variance, 1)
    set shift, bits - 28 - lw(common_shift) >> 1
    call narrow_numbers(narrowed, variance, 1, lw(common_shift) + 2 * shift)
    set rest, lw(narrowed)
    set root, 0
    .for n, 0, 15
        bit = 0x4000 >> n
        trial = (root << 15 - n) + bit * bit
        fits = rest >= trial
        set rest, rest - (trial & -fits)
        set root, root | fits << 14 - n
    .endfor
.endprocedure
