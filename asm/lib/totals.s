# Exact sums of products over the whole array. A plane is a row of signed values in each PE, and a total has 48 bits
# in each PE and 64 in the control unit.

PRODUCT_GROUP = 12
TOTAL_WORDS = 3

# Multiplies PRODUCT_GROUP values at `factors` with those of `count` planes, `pitch` words apart from `first_plane` on,
# and adds each sum to its total, from `first_total` on. All three are addresses. Takes 15 cycles a plane.
.macro add_products factors, first_plane, pitch, first_total, count
    .vector factor(PRODUCT_GROUP)
    .scalar plane, total
    .for k, 0, PRODUCT_GROUP
        vmov factor(k), [factors + k]
    .endfor
    set plane, first_plane
    set total, first_total
    repeat.plain count
        vmul.u acc, [total], 1
        .for k, 0, PRODUCT_GROUP
            target = k == PRODUCT_GROUP - 1 ? [total] : acc
            # Transfers need the port of operand a, so only as many terms use it as there are stores to make way for.
            .if k < TOTAL_WORDS
                vmac target, [plane + k], factor(k)
            .else
                vpassb.mac target, v0, [plane + k], factor(k)
            .endif
        .endfor
        vmcc.u [total + 1], [total + 1], 1
        vmcc [total + 2], [total + 2], 1
        set plane, plane + pitch
        set total, total + TOTAL_WORDS
    end
.endmacro

.macro ask_for_total total
    vmul.u sum, [total], 1
    vmul.u sum, [total + 1], 1
    vmul sum, [total + 2], 1
    .for word, 0, TOTAL_WORDS
        vmov [total + word], 0
    .endfor
    set total, total + TOTAL_WORDS
.endmacro

.macro take_total sums
    .scalar low, middle, high
    pop low
    pop middle
    pop high
    set middle, middle + (low >> 16)
    sh low, 0(sums)
    sh middle, 2(sums)
    sw high + (middle >> 16), 4(sums)
    set sums, sums + 8
.endmacro

# Adds up `count` totals over the PEs, and clears them. The 64-bit sums go to data memory.
.procedure collect_totals(scalar total, sums, count)
    ahead = min(count, 4)                   # are in the adder trees at a time
    repeat.plain ahead
        ask_for_total total
    end
    repeat.plain count - ahead
        take_total sums
        ask_for_total total
    end
    repeat.plain ahead
        take_total sums
    end
.endprocedure
