# Fills the look-up tables from data memory, at 3 cycles an entry.
# In: $a0, the address of the 16-bit values; $a1, how many. Changes $a0, $t0 and $t1.
.routine load_table
    entry = $t0
    value = $t1
    lhu value, 0($a0)
    li entry, 0
    loop $a1, done
    lutwrite entry, value                   || lhu value, 2($a0)
    addiu $a0, $a0, 2
    addiu entry, entry, 1
done:
    jr $ra
    nop
.endroutine
