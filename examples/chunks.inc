# For kernels that treat an image as a list of pixels.

.include "lib/scalar.inc"

chunk_pixels = $s6
chunk_offset = $s7
CHUNK_WORDS = 128                           # in each PE

# Loads the next chunk of `image` to local address 0, a pixel for each PE in turn. What the last one lacks is zero.
.macro load_chunk
    lw $t0, image_bytes
    subu $t0, $t0, chunk_offset
    li chunk_pixels, PES * CHUNK_WORDS
    slt $t1, $t0, chunk_pixels
    beqz $t1, sized
    dmawait 0
    move chunk_pixels, $t0
    clear_local $s1, 0, CHUNK_WORDS
sized:
    dmaset LENGTH, chunk_pixels
    li $t0, 1
    dmaset ROWS, $t0
    dmaset RUN, $t0
    lw $t0, image
    addu $t0, $t0, chunk_offset
    dmaload.b $t0, $zero
    dmawait 0
.endmacro

.macro next_chunk again
    lw $t0, image_bytes
    addu chunk_offset, chunk_offset, chunk_pixels
    bne chunk_offset, $t0, again
    nop
.endmacro
