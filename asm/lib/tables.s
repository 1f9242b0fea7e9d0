# Fills the look-up tables, from entry 0 on, with `count` 16-bit values of data memory. About 2.5 cycles an entry.
.procedure fill_tables(scalar values, count)
    .scalar entry
    set entry, 0
    repeat.plain count // 2
        lutwrite entry, lhu(values)
        lutwrite entry + 1, lhu(values + 2)
        set entry, entry + 2
        set values, values + 4
    end
    if count & 1
        lutwrite entry, lhu(values)
    end
.endprocedure
