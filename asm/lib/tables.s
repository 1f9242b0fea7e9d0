# Writes `count` 16-bit values of data memory to the look-up tables, from `entry` on. It changes the scalars `entry`
# and `values`. About 2.5 cycles an entry.
.macro write_tables entry, values, count
    repeat.plain count // 2
        lutwrite entry, lhu(values)
        lutwrite entry + 1, lhu(values + 2)
        set entry, entry + 2
        set values, values + 4
    end
    if count & 1
        lutwrite entry, lhu(values)
    end
.endmacro

# The same from entry 0 on.
.procedure fill_tables(scalar values, count)
    .scalar entry
    set entry, 0
    write_tables entry, values, count
.endprocedure
