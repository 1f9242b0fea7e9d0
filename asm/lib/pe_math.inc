# What the PEs lack an instruction for, as macros for procedures.

# Multiplies `value`, in 0..32767, by the power of two that brings it into 16384..32767. `factor` gets that power,
# unsigned. About 30 cycles.
.macro normalise value, factor
    vmov factor, 1
    .for halving, 0, 4
        shift = 8 >> halving
        vcmp value, 32768 >> shift
        vmul.lt value, value, 1 << shift
        vmul.lt factor, factor, 1 << shift
    .endfor
.endmacro

# Divides in `lanes` lanes at once, so the other arguments are groups. All are unsigned, and
# numerator < 2 * denominator < 65536. A quotient is in units of 1 / 32768, rounded down; the numerators are used up.
# 112 cycles for one or two lanes, and 48 for each lane of more.
.macro divide quotient, numerator, denominator, lanes
    .scalar bit
    .vector halfway(lanes)
    .for lane, 0, lanes
        vmov quotient(lane), 0
    .endfor
    set bit, 0x8000
    repeat.plain 8
        .for turn, 0, 2                     # two a pass, so that a remainder needs no copy to get back its name
            .for lane, 0, lanes
                rest = turn == 0 ? numerator(lane) : halfway(lane)
                next_rest = turn == 0 ? halfway(lane) : numerator(lane)
                vsub.u.set.mul next_rest, rest, denominator(lane), 2
                vmul.u.lt next_rest, rest, 2
                vor.ge quotient(lane), quotient(lane), bit
            .endfor
            set bit, bit >> 1
        .endfor
    end
.endmacro

# The root of the unsigned 32-bit number high:low, rounded down, by halving its range. About 220 cycles.
.macro square_root root, low, high
    .scalar range
    vmov root, 0x8000
    set range, 0x8000
    repeat.plain 16
        .vector higher, lower, rest
        vadd higher, root, range >> 1
        vsub lower, root, (range + 1) >> 1
        vmov.u acc, low
        vmac.u acc, high, 65536
        vsub.u.mac.cu.s rest, v0, root, root
        vcmp rest, 0
        vsel.ge root, higher, lower
        set range, range >> 1
    end
.endmacro
