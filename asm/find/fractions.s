# Numbers of 32 bits with 24 of fraction, on the control unit.

FRACTION_BITS = 24
QUOTIENT_BITS = 6                           # before the point

# Rounds down.
.macro multiply result, a, b
    .scalar low, high
    mult a, b
    mflo low
    mfhi high
    srl low, low, FRACTION_BITS
    set result, high << (32 - FRACTION_BITS) | low
.endmacro

.procedure product(scalar a, b) -> scalar result
    multiply result, a, b
.endprocedure

# Of the `count` words from `first` on with as many from `second` on, which are `step` bytes apart.
.procedure dot(scalar first, second, step, count) -> scalar total
    set total, 0
    repeat.plain count
        .scalar term
        multiply term, lw(first), lw(second)
        set total, total + term
        set first, first + 4
        set second, second + step
    end
.endprocedure

# Of a number that is not negative.
.procedure bits_of(scalar value) -> scalar bits
    set bits, 0
    .for halving, 0, 5
        shift = (value >> (16 >> halving) > 0) << (4 - halving)
        set value, value >> shift
        set bits, bits + shift
    .endfor
    set bits, bits + value
.endprocedure

# What the largest of `count` words needs beside its sign.
.procedure bits_needed(scalar words, count) -> scalar bits
    set bits, 0
    repeat.plain count, 1
        word = lw(words)
        set bits, bits | (word ^ word >> 31)
        set words, words + 4
    end
    call bits, bits_of(bits)
.endprocedure

.procedure copy_words(scalar target, source, count)
    repeat.plain count, 1
        sw lw(source), 0(target)
        set source, source + 4
        set target, target + 4
    end
.endprocedure

.procedure clear_words(scalar target, count)
    repeat.plain count, 1
        sw $zero, 0(target)
        set target, target + 4
    end
.endprocedure

# Of a number below 2^30, rounded down.
.procedure whole_root(scalar value) -> scalar result
    .scalar bit
    set result, 0
    set bit, 1 << 28
    repeat.plain 15
        trial = result + bit
        fits = (trial - 1 - value) >> 31
        set value, value - (trial & fits)
        set result, (result >> 1) + (bit & fits)
        set bit, bit >> 2
    end
.endprocedure

# For `divide_by`: the shifts that give a positive divisor 24 bits, and the reciprocal of those.
.procedure invert(scalar divisor) -> scalar inverse(3)
    .scalar rough, unit, step
    excess = bits_of(divisor) - 24
    set inverse(0), max(-excess, 0)
    set inverse(1), inverse(0) + excess
    top = divisor << inverse(0) >> inverse(1)
    divu -1, top >> 8                # 16 bits of it, and a step of Newton's for the rest
    mflo rough
    multiply unit, top, rough << 8
    multiply step, rough << 8, (1 << FRACTION_BITS) - unit
    set inverse(2), (rough << 8) + step
.endprocedure

# Saturates.
.macro divide_by result, value, divisor, inverse
    .scalar whole
    sign = value >> 31
    srl whole, (value ^ sign) - sign, QUOTIENT_BITS
    multiply result, value << inverse(0) >> inverse(1), inverse(2)
    if.rare whole >= divisor
        set result, (sign | 1) << (FRACTION_BITS + QUOTIENT_BITS)
    end
.endmacro

.procedure quotient(scalar value, divisor) -> scalar result
    .scalar inverse(3)
    call inverse, invert(divisor)
    divide_by result, value, divisor, inverse
.endprocedure
