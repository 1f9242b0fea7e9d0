.parameters
    u32 rows = 9
.endparameters
.region samples, 0
.procedure main
    .vector peak
    call peak, largest(lw(rows) // 2)
    if lw(rows) > 3 and not lw(rows) == 5
        vmov [100], peak
    end
.endprocedure
.procedure largest(scalar count) -> vector most
    vmov most, 0
    for row, 0, count
        .vector square
        vmul square, [samples + row], row
        vmax most, most, square
    end
.endprocedure
