# The Sobel filter: edges = min(255, |dx| + |dy|). The image's border stays 0.

.include "lib/scalar.inc"

.data
image:          .word 0
image_width:    .word 0
image_height:   .word 0
edges:          .word 0
.text

TILE_ROWS = LOCAL_WORDS / 2
RESULT = TILE_ROWS                          # local address

width = $s2
height = $s3
left_edge = $s4                             # of the tile
top_edge = $s5
tile_columns = $s6
tile_rows = $s7

# Tiles overlap by two pixels, as their own borders give no result.
.routine main
    lw width, image_width
    lw height, image_height
    sltiu $t0, width, 3
    sltiu $t1, height, 3
    or $t0, $t0, $t1
    bnez $t0, done
    li left_edge, 0
next_strip:
    li top_edge, 0
next_tile:
    subu $t0, width, left_edge
    at_most tile_columns, $t0, PES
    subu $t0, height, top_edge
    at_most tile_rows, $t0, TILE_ROWS
    call load_tile
    call filter_tile
    call store_tile
    addiu top_edge, top_edge, TILE_ROWS - 2
    addiu $t0, top_edge, 2
    slt $t0, $t0, height
    bnez $t0, next_tile
    addiu $t0, left_edge, PES
    slt $t0, $t0, width
    bnez $t0, next_strip
    addiu left_edge, left_edge, PES - 2
done:
    halt
.endroutine

# PE i gets column i, with row r at address r. Leaves the tile's offset in $v0.
.routine load_tile
    multu top_edge, width
    dmaset LENGTH, tile_columns
    dmaset ROWS, tile_rows
    dmaset STRIDE, width
    li $t0, 1
    dmaset RUN, $t0
    dmaset ROW_STEP, $t0
    dmaset ROW_PE, $zero
    mflo $v0
    addu $v0, $v0, left_edge
    lw $t0, image
    addu $t0, $t0, $v0
    dmaload.b $t0, $zero
    jr $ra
    dmawait 0
.endroutine

.routine filter_tile
    smooth = v1                             # down this PE's column: 1 2 1
    change = v2                             # -1 0 1
    dx = v3
    dy = v4
    minus_dx = v5
    minus_dy = v6
    total = v7

    addiu $t0, tile_rows, -2
    li $s1, 1
    loop $t0, done
    vadd acc, [$s1 - 1], [$s1 + 1]
    vmac smooth, [$s1], 2
    vsub change, [$s1 + 1], [$s1 - 1]
    route smooth
    vmov acc, right
    vmac dx, left, -1
    route change
    vadd acc, change, left
    vadd.mac dy, change, right, 1
    vsub minus_dx, v0, dx
    vsub minus_dy, v0, dy
    vmax acc, dx, minus_dx
    vmax.mac total, dy, minus_dy, 1
    vmin [$s1 + RESULT], total, 255         || addiu $s1, $s1, 1
done:
    return_from $ra
.endroutine

# Without the tile's border: from PE 1 and row 1 on.
.routine store_tile
    addiu $t0, tile_columns, -2
    dmaset LENGTH, $t0
    addiu $t0, tile_rows, -2
    dmaset ROWS, $t0
    lw $t0, edges
    addu $t0, $t0, $v0
    addu $t0, $t0, width
    addiu $t0, $t0, 1
    li $t1, 1 << 16 | (RESULT + 1)
    jr $ra
    dmastore.b $t0, $t1
.endroutine
