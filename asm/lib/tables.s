# Writes `count` 16-bit values of data memory to the look-up tables, from `entry` on. About 2.5 cycles an entry.
.procedure write_tables(scalar entry, values, count)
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

# The same from entry 0 on.
.procedure fill_tables(scalar values, count)
    call write_tables(0, values, count)
.endprocedure
