# The mean grey level, rounded down, by the adder trees.
#   twistor run examples/mean.s --in image=samples/object.png --print mean

.include "chunks.inc"

.data
image:          .word 0
image_bytes:    .word 0
mean:           .word 0
.text

    li chunk_offset, 0
    li $v0, 0                               # the sum so far, as whole means and a remainder
    li $v1, 0
chunk:
    load_chunk
    vmov acc, 0                             || li $t0, CHUNK_WORDS
    li $s1, 0
    loop $t0, added
    vmac acc, [$s1], 1                      || addiu $s1, $s1, 1
added:
    vmac.u sum, v0, 0                       || pop $t0
    lw $t1, image_bytes
    addu $t0, $t0, $v1
    divu $t0, $t1
    mflo $t0
    mfhi $v1
    addu $v0, $v0, $t0
    next_chunk chunk
    sw $v0, mean
    halt
