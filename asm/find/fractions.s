# Numbers with 24 bits of fraction, on the control unit.

FRACTION_BITS = 24
QUOTIENT_BITS = 5                           # before the point

# Rounds down.
.macro multiply result, a, b
    .scalar low, high
    mult a, b
    mflo low
    mfhi high
    srl low, low, FRACTION_BITS
    set result, high << (32 - FRACTION_BITS) | low
.endmacro

.procedure dot(scalar a, b, c, d) -> scalar total
    .scalar first, second
    multiply first, a, b
    multiply second, c, d
    set total, first + second
.endprocedure

# Rounds towards zero. Only a degenerate fit has a quotient out of range, so that ends the run.
.procedure quotient(scalar a, b) -> scalar result
    .scalar rest
    sign = (a ^ b) >> 31
    set a, abs(a)
    set b, abs(b)
    divu a, b
    mflo result
    mfhi rest
    if result >> QUOTIENT_BITS != 0
        halt
    end
    repeat.plain FRACTION_BITS
        set rest, (rest << 1) - b
        is_short = rest >> 31
        set rest, rest + (b & is_short)
        set result, (result << 1) + 1 + is_short
    end
    set result, (result ^ sign) - sign
.endprocedure
