# The test against 26 neighbours, in three planes of PLANE rows. Output (x, y) is 0 where the middle plane has a
# strict extremum at (x, y + 1), and otherwise 1. Rows wrap around, and `count` is even.

.include "frame.inc"

PLANE = 128
RESULT = 3 * PLANE + 1
.function line(n) = [$s1 + n // 3 * PLANE + n % 3]      # of the nine around the centre, which is in line(4)

    stage load
    move_lines input, 0, 3 * PLANE, 0
    li $t0, PLANE
    li $s2, RESULT
    loop $t0, filled
    vmov [$s2], 1                           || addiu $s2, $s2, 1
filled:
    vmov v1, [PLANE + 1]
    vcmp v0, v0                             || route [0]
    start_kernel plain_extremum

    # All 26 steps compare. The first also writes the outcome of the row before, and one also keeps the next centre.
    srl $a0, $a0, 1
    loop $a0, tested
    .for turn, 0, 2
        centre = v(1 + turn)
        .for n, 0, 9
            following = n == 8 ? [line(0) + 1] : line(n + 1)
            .if n == 0
                vpassa.set.ne.mul [$s1 + RESULT - 1], centre, rr, 0
            .elif n == 5
                vpassb.ands v(2 - turn), centre, rr
            .elif n != 4
                ands centre, rr
            .endif
            ands centre, left
            ands centre, right              || route following  || addiu $s1, $s1, n == 8
        .endfor
    .endfor
tested:
    vmov.ne [$s1 + RESULT - 1], 0
done:
    end_kernel
    move_lines output, RESULT, PLANE, 1
    halt

plain_extremum:
    .function highest(side) = v(2 + side)
    .function lowest(side) = v(5 + side)
    .macro take side, opens
        vmax highest(side), opens ? v8 : highest(side), rr
        vmin lowest(side), opens ? v9 : lowest(side), rr
    .endmacro
    vmov v8, -32768
    vmov v9, 32767                          || loop $a0, plain_done
    .for n, 0, 9
        route line(n)
        .if n == 4
            vmov v1, rr
        .else
            take 0, n == 0
        .endif
        route left
        take 1, n == 0
        route right
        route right
        take 2, n == 0
    .endfor
    .for side, 1, 3
        vmax highest(0), highest(0), highest(side)
        vmin lowest(0), lowest(0), lowest(side)
    .endfor
    vcmp v1, highest(0)
    vmov.gt [$s1 + RESULT], 0
    vcmp v1, lowest(0)
    vmov.lt [$s1 + RESULT], 0               || addiu $s1, $s1, 1
plain_done:
    b done
    nop
