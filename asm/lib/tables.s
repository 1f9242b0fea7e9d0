# Fills the look-up tables, from entry 0 on, with `count` 16-bit values of data memory. 3 cycles an entry.
.procedure fill_tables(scalar values, count)
    for.plain entry, 0, count
        lutwrite entry, lhu(values)
        set values, values + 2
    end
.endprocedure
