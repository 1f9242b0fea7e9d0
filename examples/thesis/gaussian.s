# A 7x7 Gaussian of sigma 1.3, with all 49 products. Output (x, y) is centred on input (x + 3, y + 3), in grey
# levels / 256. Rows wrap around.

.include "frame.inc"

LINES = 128
RESULT = LINES + 8
VARIANCE = 1.3 * 1.3
.function tap(i, j) = round(256 * exp(-(pow(i - 3, 2) + pow(j - 3, 2)) / (2 * VARIANCE)) / (2 * PI * VARIANCE))

    stage load
    move_lines input, 0, LINES, 0
    route [0]
    start_kernel plain_gaussian

    # Each step multiplies, accumulates and moves the row one PE on. A row's last step loads the next.
    loop $a0, done
    .for j, 0, 7
        .if j == 0
            vmul acc, rr, tap(0, j)
        .else
            vmac acc, rr, tap(0, j)
        .endif
        .for i, 1, 6
            smdmra acc, right, tap(i, j)
        .endfor
        .if j < 6
            smdmra acc, right, tap(6, j), [$s1 + j + 1]
        .else
            smdmra [$s1 + RESULT], right, tap(6, j), [$s1 + 1]  || addiu $s1, $s1, 1
        .endif
    .endfor
done:
    end_kernel
    move_lines output, RESULT, LINES, 1
    halt

plain_gaussian:
    .function product(i) = v(1 + i)
    .function column_sum(i) = v(8 + i)
    loop $a0, plain_done
    .for j, 0, 7
        .for i, 0, 7
            .if i == 0
                route [$s1 + j]
            .else
                route right
            .endif
            vmul j == 0 ? column_sum(i) : product(i), rr, tap(i, j)
        .endfor
        .for i, 0, j == 0 ? 0 : 7
            vadd column_sum(i), column_sum(i), product(i)
        .endfor
    .endfor
    .for i, 0, 3
        vadd column_sum(i), column_sum(i), column_sum(i + 3)
    .endfor
    vadd column_sum(0), column_sum(0), column_sum(6)
    vadd column_sum(1), column_sum(1), column_sum(2)
    vadd [$s1 + RESULT], column_sum(0), column_sum(1)           || addiu $s1, $s1, 1
plain_done:
    b done
    nop
