# Brings one word from every PE to the control unit, a row at a time through the column trees.
# In: read_out_value. Out: the 16-bit array pe_values. Changes v30, the flags and $t0..$t5. About 3 PES cycles.
read_out_value = v31

.data
.align 4
pe_values:
    .space 2 * PES
.text

.macro store_popped_row cursor
    .for group, 0, SIDE / 4
        pop $t2
        pop $t3
        pop $t4
        pop $t5
        sh $t2, 8 * group + 0(cursor)
        sh $t3, 8 * group + 2(cursor)
        sh $t4, 8 * group + 4(cursor)
        sh $t5, 8 * group + 6(cursor)
    .endfor
.endmacro

.routine read_out
    pe_row = v30
    row = $t0
    cursor = $t1

    vsrl pe_row, id, log2(SIDE)             || li row, 1
    vcmp pe_row, 0                          || la cursor, pe_values
    vmov.eq columns, read_out_value         || li $t2, SIDE - 1
    loop $t2, last_row
    # The next row is on its way while this one is stored.
    vcmp pe_row, row                        || addiu row, row, 1
    vmov.eq columns, read_out_value
    store_popped_row cursor
    addiu cursor, cursor, 2 * SIDE
last_row:
    store_popped_row cursor
    jr $ra
    nop
.endroutine
