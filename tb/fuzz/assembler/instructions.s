li $t0, 0x12345678
again: bne $t0, $zero, again || vsel.lt.ors sum, v1, -5 || route up
dmaset ROWS, $t0 || vsra.r.s columns, [3], 4 || lut v2
dmaload.b $a0, $a1 || ands.u v1, right
dmawait 0 || ors.all.ne
pop $v0 || lutwrite $t0, 9
.scope
jal again || cdpe.mul.cu [v1], v15
.raw 0x4d, 7
.endscope
halt || vfirst.eq
