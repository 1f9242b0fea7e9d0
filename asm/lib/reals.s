# Single precision on the control unit, for procedures. A real is a scalar with IEEE 754's bits, and results round to
# the nearest as a host's `float` does. Nothing may overflow, and what would be subnormal becomes zero.
#
# Two reals compare as their scalars do, unless both are negative.

SIGN_BIT = 0x80000000

.function binary_exponent(x) = floor(log2(x))
.function positive_real(x) = (binary_exponent(x) + 126) * 0x800000 + round(x * pow(2, 23 - binary_exponent(x)))
.function real(x) = x == 0 ? 0 : x < 0 ? SIGN_BIT + positive_real(-x) : positive_real(x)
.function negated(a) = a ^ SIGN_BIT
.function minus(a, b) = plus(a, negated(b))
.function exponent_of(a) = a >> 23 & 255
.function halved(a, halvings) = a - (halvings << 23)

# With its leading one at bit `top`.
.macro take_mantissa mantissa, a, top
    srl mantissa, a << 8 | SIGN_BIT, 31 - top
.endmacro

# Sets the last bit of `mantissa` if anything has been cut off, so that it does not pass for an exact half.
.macro note_rest mantissa, rest
    .scalar is_inexact
    sltu is_inexact, $zero, rest
    set mantissa, mantissa | is_inexact
.endmacro

# result = mantissa / 2^30 * 2^(exponent - 127), for a positive mantissa. Changes both.
.macro round_real result, sign, exponent, mantissa
    while mantissa >> 30 == 0
        set mantissa, mantissa << 1
        set exponent, exponent - 1
    end
    set result, sign
    srl mantissa, mantissa + 63 + (mantissa >> 7 & 1), 7
    if exponent > 0
        set result, result + ((exponent - 1) << 23) + mantissa
    end
.endmacro

.procedure times(scalar a, b) -> scalar product
    .scalar first, second, mantissa, rest, exponent
    sign = (a ^ b) & SIGN_BIT
    a_exponent = exponent_of(a)
    b_exponent = exponent_of(b)
    set product, sign
    if a_exponent != 0 and b_exponent != 0
        take_mantissa first, a, 31
        take_mantissa second, b, 30
        multu first, second
        set exponent, a_exponent + b_exponent - 126
        mfhi mantissa
        mflo rest
        note_rest mantissa, rest
        round_real product, sign, exponent, mantissa
    end
.endprocedure

.procedure plus(scalar a, b) -> scalar total
    .scalar mantissa, smaller, exponent, is_ordered
    sltu is_ordered, b << 1, a << 1
    if not is_ordered
        difference = a ^ b
        set a, a ^ difference
        set b, b ^ difference
    end
    set exponent, exponent_of(a)
    gap = exponent - exponent_of(b)
    if exponent == 0
        set total, a & b
    elif gap > 25 or gap == exponent
        set total, a
    else
        .scalar aligned
        take_mantissa mantissa, a, 29
        take_mantissa smaller, b, 29
        set aligned, smaller >> gap
        note_rest aligned, smaller ^ aligned << gap
        is_difference = (a ^ b) >> 31
        set mantissa, mantissa + (aligned ^ is_difference) - is_difference
        set total, 0
        if mantissa != 0
            set exponent, exponent + 1
            round_real total, a & SIGN_BIT, exponent, mantissa
        end
    end
.endprocedure

# 1 / a, or 0 unless `a` is above 2^-60.
.procedure reciprocal(scalar a) -> scalar inverse
    .scalar divisor, rest, mantissa, exponent
    set inverse, 0
    if a > real(pow(2, -60))
        take_mantissa divisor, a, 23
        set rest, 1 << 21
        set mantissa, 0
        repeat.plain 4
            .scalar digit
            divu rest << 8, divisor
            mflo digit
            mfhi rest
            set mantissa, mantissa << 8 | digit
        end
        note_rest mantissa, rest
        set exponent, 254 - exponent_of(a)
        round_real inverse, 0, exponent, mantissa
    end
.endprocedure

# The square root, or 0 unless `a` is positive.
.procedure root(scalar a) -> scalar result
    .scalar digits, rest, mantissa, exponent
    set result, 0
    if a > 0
        take_mantissa digits, a, 31
        srlv digits, digits, a >> 23 & 1
        set rest, 0
        set mantissa, 0
        repeat.plain 26
            .scalar pair
            srl pair, digits, 30
            set digits, digits << 2
            trial = mantissa << 2 | 1
            set rest, (rest << 2 | pair) - trial
            is_too_large = rest >> 31
            set rest, rest + (trial & is_too_large)
            set mantissa, (mantissa << 1) + 1 + is_too_large
        end
        set mantissa, mantissa << 5
        note_rest mantissa, rest
        set exponent, (exponent_of(a) + 127) >> 1
        round_real result, 0, exponent, mantissa
    end
.endprocedure

# Of a signed 64-bit number.
.procedure wide_to_real(scalar low, high) -> scalar result
    .scalar exponent
    sign = high & SIGN_BIT
    if high < 0
        .scalar carry
        sltiu carry, low, 1
        set high, ~high + carry
        set low, -low
    end
    set exponent, 127 + 30
    while high != 0 or low < 0
        rest = low & 15
        srl low, low, 4
        set low, low | high << 28
        note_rest low, rest
        srl high, high, 4
        set exponent, exponent + 4
    end
    set result, 0
    if low != 0
        while low >> 25 == 0
            set low, low << 6
            set exponent, exponent - 6
        end
        round_real result, sign, exponent, low
    end
.endprocedure

.function to_real(whole) = wide_to_real(whole, whole >> 31)

# Rounds towards zero.
.procedure to_whole(scalar a) -> scalar whole
    set whole, 0
    if exponent_of(a) >= 127
        take_mantissa whole, a, 30
        set whole, ((whole >> (127 + 30 - exponent_of(a))) ^ a >> 31) - (a >> 31)
    end
.endprocedure
