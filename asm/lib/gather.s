# Brings one word from every PE to the 16-bit array `gathered`, a row of PEs at a time through the column trees.
# About 3 PES cycles.

.data
.align 4
gathered:
    .space 2 * PES
.text

.macro ask_for_row value, pe_row, row
    vcmp pe_row, row
    vmov.eq columns, value
.endmacro

.macro store_row cursor
    .for column, 0, SIDE
        .scalar word
        pop word
        sh word, 2 * column(cursor)
    .endfor
    set cursor, cursor + 2 * SIDE
.endmacro

.procedure gather(vector value)
    .vector pe_row
    .scalar cursor
    vsrl pe_row, id, log2(SIDE)
    set cursor, gathered
    ask_for_row value, pe_row, 0
    for.plain row, 1, SIDE
        ask_for_row value, pe_row, row      # it is on its way while the row before is stored
        store_row cursor
    end
    store_row cursor
.endprocedure
