# Turns 64 descriptors, one in each PE, into slices: PE i gets word i of each. A transfer can do that too, but takes longer,
# and the port is busy while the frame is prepared.
#
# Word 8 r + c must go to the PE in row r and column c. It first goes sideways to that column, and then up or down to that row.
# On either way, all words that have the same distance to go move together.

LINE = 8                                    # PEs
.function hops(k) = k - LINE / 2 + 1

# `target` gets `value` from `distance` PEs before, or behind, with its bytes swapped if `factor` says so.
.macro pass_on target, value, distance, before, behind, factor
    from = distance > 0 ? before : behind
    .if distance != 0
        route value
    .endif
    .for hop, 1, max(abs(distance), 1)
        route from
    .endfor
    vmul.u.m target, distance != 0 ? from : value, factor
.endmacro

# From the words at `swapped`, by way of as many at `spare`.
.procedure make_slices(scalar target, swapped, spare)
    .vector word(LINE), choice(LINE)
    .for k, 0, LINE
        vadd choice(k), id, hops(k)
        vand choice(k), choice(k), LINE - 1
    .endfor
    repeat.plain LINE
        .for k, 0, LINE
            vmov word(k), [swapped + choice(k)]
        .endfor
        .for k, 0, LINE
            pass_on [spare + k], word(k), hops(k), left, right, 0x10001
        .endfor
        set swapped, swapped + LINE
        set spare, spare + LINE
    end

    set spare, spare - LINE * LINE
    .for k, 0, LINE
        vadd choice(k), id, LINE * hops(k)
        vand choice(k), choice(k), LINE * (LINE - 1)
    .endfor
    for.plain sideways, hops(0), hops(LINE)
        .vector via
        vsub via, id, sideways
        .for k, 0, LINE
            vmov word(k), [spare + choice(k)]
        .endfor
        .for k, 0, LINE
            .vector source
            vsub source, via, LINE * hops(k)
            vand source, source, LINE * LINE - 1
            pass_on [target + source], word(k), hops(k), up, down, 256
        .endfor
        set spare, spare + 1
    end
.endprocedure
