TAPS = 3
.function weight(k) = k == 0 ? 64 : round(weight(k - 1) * exp(-0.5)) + series(i, 0, k, i // 2)
.macro tap row, k, dir
  .if dir == left and not k & 1
    vadd.mac.u.m v(k), [row - k], [row + k + v2], weight(k)
  .elif k > 1
    smdmra.mul acc, dir, ~k << 2, [$s2]
  .else
    .assert k, "zero"
  .endif
.endmacro
.routine main
  stage blur
  loop $a0, done
  .for k, 0, TAPS
    tap [$s1 + 4], k, left
  .endfor
done: lw $t0, 4 + table($t1) || vmov v3:[7], id
.endroutine
.data
.byte 1
.align 4
table: .word main, -1
.space 20
