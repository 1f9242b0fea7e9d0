# Small matrices of reals, as in golden/algebra.hpp. A vector is a group of two scalars. A symmetric 2x2 matrix lies in
# data memory as xx, xy, yy, and a large one has rows of ORDER reals.

.include "lib/reals.s"

VECTOR_BYTES = 8
SYMMETRIC_BYTES = 12
ORDER = 12
ROW_BYTES = 4 * ORDER
.function cell(i, j) = ROW_BYTES * i + 4 * j

.function x_at(address) = lw(address)
.function y_at(address) = lw(address + 4)
.function xx(m) = lw(m)
.function xy(m) = lw(m + 4)
.function yy(m) = lw(m + 8)
.function trace(m) = plus(xx(m), yy(m))
.function determinant(m) = dot(xx(m), xy(m), yy(m), negated(xy(m)))

.macro load_vector a, address
    set a(0), x_at(address)
    set a(1), y_at(address)
.endmacro

.macro store_vector a, address
    sw a(0), address
    sw a(1), address + 4
.endmacro

.macro add_to address, amount
    sw plus(lw(address), amount), address
.endmacro

.procedure clear_bytes(scalar address, bytes)
    for.plain word, address, address + bytes, 4
        sw $zero, 0(word)
    end
.endprocedure

.procedure added(scalar a(2), b(2)) -> scalar c(2)
    set c(0), plus(a(0), b(0))
    set c(1), plus(a(1), b(1))
.endprocedure

.procedure subtracted(scalar a(2), b(2)) -> scalar c(2)
    set c(0), minus(a(0), b(0))
    set c(1), minus(a(1), b(1))
.endprocedure

.procedure scaled(scalar a(2), scale) -> scalar c(2)
    set c(0), times(a(0), scale)
    set c(1), times(a(1), scale)
.endprocedure

.procedure dot(scalar a(2), b(2)) -> scalar product
    set product, plus(times(a(0), b(0)), times(a(1), b(1)))
.endprocedure

.procedure unit(scalar a(2)) -> scalar c(2)
    call c, scaled(a, reciprocal(root(dot(a, a))))
.endprocedure

# As complex numbers.
.procedure multiplied(scalar a(2), b(2)) -> scalar c(2)
    set c(0), dot(a, b(0), negated(b(1)))
    set c(1), dot(a, b(1), b(0))
.endprocedure

.procedure applied(scalar m, a(2)) -> scalar c(2)
    set c(0), dot(xx(m), xy(m), a)
    set c(1), dot(xy(m), yy(m), a)
.endprocedure

.procedure add_square(scalar m, a(2))
    add_to m, times(a(0), a(0))
    add_to m + 4, times(a(0), a(1))
    add_to m + 8, times(a(1), a(1))
.endprocedure

.procedure invert(scalar inverse, m)
    scale = reciprocal(determinant(m))
    sw times(yy(m), scale), inverse
    sw negated(times(xy(m), scale)), inverse + 4
    sw times(xx(m), scale), inverse + 8
.endprocedure

# Gaussian elimination of the variables from `last` down to `kept`.
.procedure eliminate(scalar m, kept, last)
    .scalar k
    set k, last
    while k >= kept
        scale = reciprocal(lw(m + cell(k, k)))
        for i, 0, k
            .scalar target, source
            set target, m + cell(i, i)
            set source, m + cell(i, k)
            factor = negated(times(lw(source), scale))
            if factor << 1 != 0
                repeat k - i, 1
                    add_to target, times(factor, lw(source))
                    set target, target + 4
                    set source, source + ROW_BYTES
                end
            end
        end
        set k, k - 1
    end
.endprocedure
