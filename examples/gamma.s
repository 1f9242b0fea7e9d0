# Applies a gamma of 1 / 2.2 through the rows' look-up tables.
#   twistor run examples/gamma.s --in image=samples/object.png --out result=bright.png

.include "chunks.inc"

.data
image:          .word 0
image_bytes:    .word 0
result:         .word 0
curve:
    .for grey, 0, 256
        .half round(255 * pow(grey / 255, 1 / 2.2))
    .endfor
.text

    la $a0, curve
    jal load_table
    li $a1, 256
    li chunk_offset, 0
chunk:
    load_chunk
    li $t0, CHUNK_WORDS
    li $s1, 0
    loop $t0, looked_up
    lut [$s1]
    cdpe [$s1]                              || addiu $s1, $s1, 1
looked_up:
    lw $t0, result
    addu $t0, $t0, chunk_offset
    dmastore.b $t0, $zero
    next_chunk chunk
    halt

.include "lib/table.s"
