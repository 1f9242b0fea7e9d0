# Exact sums of products over the whole array. A plane is a row of signed values in each PE, and a total has 48 bits
# in each PE and 64 in the control unit.

.include "scalar.inc"

PRODUCT_GROUP = 12
TOTAL_WORDS = 3

# Multiplies PRODUCT_GROUP values at `factors` with those of `count` planes, `pitch` words apart from `plane` on, and
# adds each sum to its total, from `totals` on. Takes 15 cycles a plane. Moves `plane` and `totals`; changes v1..v12.
.macro add_products factors, plane, pitch, totals, count
    .for k, 0, PRODUCT_GROUP
        vmov v(1 + k), [factors + k]
    .endfor
    loop count, done
    vmul.u acc, [totals], 1
    .for k, 0, PRODUCT_GROUP
        target = k == PRODUCT_GROUP - 1 ? [totals] : acc
        # The second port is left to transfers, except while the last plane's three stores have the first.
        .if k >= 3 and k < 6
            vmac target, [plane + k], v(1 + k)
        .else
            vpassb.mac target, v0, [plane + k], v(1 + k)
        .endif
    .endfor
    vmcc.u [totals + 1], [totals + 1], 1    || addiu plane, plane, pitch
    vmcc [totals + 2], [totals + 2], 1      || addiu totals, totals, TOTAL_WORDS
done:
.endmacro

# Adds up each total over the PEs, and clears it. Changes $s1, $a0, $a1 and $t0..$t4.
# In: $s1, the first total; $a0, where in data memory the 64-bit sums go; $a1, how many.
.routine collect_totals
    count = $t0
    low = $t1
    middle = $t2
    high = $t3
    at_most count, $a1, 32 // TOTAL_WORDS
    subu $a1, $a1, count
    loop count, asked
    vmul.u sum, [$s1], 1
    vmul.u sum, [$s1 + 1], 1
    vmul sum, [$s1 + 2], 1
    .for word, 0, TOTAL_WORDS
        vmov [$s1], 0                       || addiu $s1, $s1, 1
    .endfor
asked:
    loop count, collected
    pop low
    pop middle
    pop high
    sh low, 0($a0)
    srl low, low, 16
    addu middle, middle, low
    sh middle, 2($a0)
    srl middle, middle, 16
    addu high, high, middle
    sw high, 4($a0)
    addiu $a0, $a0, 8
collected:
    bnez $a1, collect_totals
    nop
    return_from $ra
.endroutine
