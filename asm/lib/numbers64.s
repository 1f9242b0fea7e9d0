# Signed 64-bit numbers in the control unit's data memory, low word first.

.macro wide_product low, high, a, b
    mult a, b
    mflo low
    mfhi high
.endmacro

# The 64-bit number at `address` = a b - c d.
.macro store_cross address, a, b, c, d
    .scalar low(2), high(2), borrow
    wide_product low(0), high(0), a, b
    wide_product low(1), high(1), c, d
    sltu borrow, low(0), low(1)
    sw low(0) - low(1), address
    sw high(0) - high(1) - borrow, address + 4
.endmacro

# The bits that the largest of some numbers needs beside its sign.
.procedure count_bits(scalar numbers, count) -> scalar bits
    .scalar low, high
    set low, 0
    set high, 0
    repeat.plain count
        upper = lw(numbers + 4)
        sign = upper >> 31
        set low, low | (lw(numbers) ^ sign)
        set high, high | (upper ^ sign)
        set numbers, numbers + 8
    end
    set bits, 0
    if high != 0
        set low, high
        set bits, 32
    end
    .for halving, 0, 5
        .scalar above
        srl above, low, 16 >> halving
        shift = (above > 0) << (4 - halving)
        srlv low, low, shift
        set bits, bits + shift
    .endfor
    set bits, bits + low
.endprocedure

# Shifts numbers right, or left if `shift` is negative, and writes them as 32-bit words from `target` on, which may be
# `numbers`. They must fit, and `shift` is in -31..31.
.procedure narrow_numbers(scalar target, numbers, count, shift)
    leftward = -shift                       # the hardware takes a shift modulo 32
    if shift > 0
        repeat.plain count
            .scalar low
            srlv low, lw(numbers), shift
            sw low | lw(numbers + 4) << leftward, 0(target)
            set numbers, numbers + 8
            set target, target + 4
        end
    else
        repeat.plain count
            sw lw(numbers) << leftward, 0(target)
            set numbers, numbers + 8
            set target, target + 4
        end
    end
.endprocedure

# Scales numbers alike, so that the largest needs `bits` bits beside its sign. Gives how far right it has shifted them.
.procedure normalise_numbers(scalar target, numbers, count, bits) -> scalar shift
    call shift, count_bits(numbers, count)
    set shift, shift - bits
    call narrow_numbers(target, numbers, count, shift)
.endprocedure
