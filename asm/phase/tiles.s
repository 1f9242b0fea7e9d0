# Brings the frames through local memory, TILE pixels for each PE at a time.

.include "lib/products.s"

TILE = PRODUCT_GROUP

# Local memory. The first planes are the factors of the sums, and a plane for each frame follows.
COSINES = 0                                 # of theta, / 16384; all three are 0 outside the mask
SINES = TILE
ONES = 2 * TILE
FACTORS = 3
FRAME_PLANES = FACTORS * TILE
PLANES = FACTORS + MAX_FRAMES
RANGES = PLANES * TILE
TOTALS = RANGES + TILE                      # by factor and plane
PACKED_WORDS = MAX_FRAMES * TILE / 2        # transfers move words, as they then bring twice the pixels in a cycle
PACKED = TOTALS + FACTORS * PLANES * TOTAL_WORDS
UNIT = 16384

pass = $k1                                  # the routine that works on each tile
tile_offset = $k0

.macro request_tile buffer
    lw $t0, frame_count
    lw $t1, frame_bytes
    lw $t2, frames
    dmaset ROWS, $t0
    dmaset STRIDE, $t1
    li $t0, PES * TILE / 2
    dmaset LENGTH, $t0
    li $t0, TILE / 2
    dmaset RUN, $t0
    dmaset ROW_STEP, $t0
    addu $t2, $t2, requested
    dmaload $t2, buffer
.endmacro

# Calls `pass` for each tile, with its frames' planes and RANGES filled in.
.routine walk_tiles
    link = $fp
    buffer = $s7
    requested = $s6
    packed = $s1
    plane = $s2
    HALF = TILE / 2
    .function pixel(k) = v(1 + k % HALF)
    .function highest(k) = v(8 + k)
    .function lowest(k) = v(8 + TILE + k)

    move link, $ra
    dmaset ROW_PE, $zero
    li requested, 0
    li buffer, PACKED
    request_tile buffer
tile:
    move tile_offset, requested
    move packed, buffer
    addiu requested, requested, PES * TILE
    xori buffer, buffer, PACKED ^ (PACKED + PACKED_WORDS)
    .for k, 0, TILE
        vmov highest(k), 0
        vmov lowest(k), 255
    .endfor
    request_tile buffer
    lw $t0, frame_count
    li plane, FRAME_PLANES
    dmawait 1
    loop $t0, unpacked
    .for half, 0, 2
        .for k, half * HALF, (half + 1) * HALF
            .if k % 2 == 0
                vand pixel(k):[plane + k], [packed + k // 2], 255
            .else
                vsrl pixel(k):[plane + k], [packed + k // 2], 8
            .endif
        .endfor
        .for k, half * HALF, (half + 1) * HALF
            vmax highest(k), highest(k), pixel(k)   || addiu plane, plane, k == TILE - 1 ? TILE : 0
            vmin lowest(k), lowest(k), pixel(k)     || addiu packed, packed, k == TILE - 1 ? HALF : 0
        .endfor
    .endfor
unpacked:
    .for k, 0, TILE
        vsub [RANGES + k], highest(k), lowest(k)
    .endfor
    jalr pass
    nop
    lw $t0, frame_bytes
    bne requested, $t0, tile
    nop
    jr link
    dmawait 0
.endroutine
