# What the PEs lack an instruction for. Each routine changes the flags, $t0, $t1 and the registers it names.

# In:  normalised, 0..32767.
# Out: normalising_factor, the power of two (unsigned) that brings it into 16384..32767; normalised, multiplied by it.
# About 30 cycles.
normalised = v14
normalising_factor = v15
.routine normalise
    vmov normalising_factor, 1
    .for round_number, 0, 4
        shift = 8 >> round_number
        vcmp normalised, 32768 >> shift
        vmul.lt normalised, normalised, 1 << shift
        vmul.lt normalising_factor, normalising_factor, 1 << shift
    .endfor
    jr $ra
    nop
.endroutine

# Four divisions side by side, which hides the pipeline's latency. Changes v16..v19 and v28..v31.
# In:  numerator(lane) < 2 * denominator(lane) < 65536.
# Out: quotient(lane), unsigned, in units of 1 / 32768 and rounded down.
# About 200 cycles.
DIVISION_LANES = 4
.function numerator(lane) = v(16 + lane)
.function denominator(lane) = v(20 + lane)
.function quotient(lane) = v(24 + lane)
.routine divide
    bit = $t0
    .for lane, 0, DIVISION_LANES
        vmov quotient(lane), 0
    .endfor
    li bit, 0x8000
    li $t1, 8
    loop $t1, done
    .for turn, 0, 2
        .for lane, 0, DIVISION_LANES
            rest = turn == 0 ? numerator(lane) : v(28 + lane)
            next_rest = turn == 0 ? v(28 + lane) : numerator(lane)
            vsub.u.set.mul next_rest, rest, denominator(lane), 2
            vmul.u.lt next_rest, rest, 2
            vor.ge quotient(lane), quotient(lane), bit  || srl bit, bit, lane == DIVISION_LANES - 1
        .endfor
    .endfor
done:
    jr $ra
    nop
.endroutine

# In:  the unsigned 32-bit number square_high:square_low. Changes v15 and v28.
# Out: root, rounded down.
# About 320 cycles.
square_low = v29
square_high = v30
root = v31
.routine square_root
    bit = $t0
    trial = v15
    rest = v28
    vmov root, 0                            || li bit, 0x8000
    li $t1, 16
    loop $t1, done
    vor trial, root, bit                    || srl bit, bit, 1
    vmov.u acc, square_low
    vmac.u acc, square_high, 65536
    vsub.u.mac.cu.s rest, v0, trial, trial
    vcmp rest, 0
    vmov.ge root, trial
done:
    jr $ra
    nop
.endroutine
