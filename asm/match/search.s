# Compares each PE's query with every descriptor, at 150 cycles each. Of equals, the first is the nearest.
# Out: score(0, half) and score(1, half), the two lowest |d|^2 - 2 q.d; nearest(half), the lowest one's number.

.function score(rank, half) = v(20 + 2 * rank + half)
.function nearest(half) = v(24 + half)

# Data memory has two chunks: one is read while the other arrives.
CHUNK = 32
CHUNK_BYTES = CHUNK * (VALUES + NORM_BYTES)

.data
.align 4
chunks:
    .space 2 * CHUNK_BYTES
.text

.routine search
    FAR = 256                               # in the upper half: beyond any score
    number = $v0                            # of the descriptor in work
    requested = $v1
    total = $a0
    count = $a1
    next_count = $a2
    chunk = $a3
    next_chunk = $t9
    value = $t8
    norm = $t7
    .function latest(half) = v(1 + half)
    .function excess(rank) = v(3 + rank)

    .for rank, 0, 2
        vmov score(rank, 0), 0
        vmov score(rank, 1), FAR
    .endfor
    lw total, descriptor_count
    li number, 0
    li requested, 0
    li count, 0
    la chunk, chunks
    la next_chunk, chunks + CHUNK_BYTES
    one_row_in_one_pe

request:
    subu $t0, total, requested
    at_most next_count, $t0, CHUNK
    lw $t1, descriptors
    sll $t0, next_count, log2(VALUES / 2)
    dmaset LENGTH, $t0
    sll $t0, requested, log2(VALUES)
    addu $t1, $t1, $t0
    dmaload.c $t1, next_chunk
    lw $t1, norms
    sll $t0, next_count, log2(NORM_BYTES / 2)
    dmaset LENGTH, $t0
    sll $t0, requested, log2(NORM_BYTES)
    addu $t1, $t1, $t0
    addiu $t0, next_chunk, CHUNK * VALUES
    dmaload.c $t1, $t0
    addu requested, requested, next_count
    dmawait 2

    move value, chunk
    addiu norm, chunk, CHUNK * VALUES
    lbu $t0, 0(value)
    loop count, compared
    .for k, 0, VALUES
        .if k == 0
            vmul acc, [QUERY], $t0          || lbu $t0, 1(value)
        .elif k < VALUES - 1
            vmac acc, [QUERY + k], $t0      || lbu $t0, k + 1(value)
        .else
            vmac acc, [QUERY + k], $t0      || lhu $t1, 0(norm)
        .endif
    .endfor
    vmac.u acc, $t1, 1                      || lhu $t1, 2(norm)
    vmac latest(0), $t1, 65536              || addiu value, value, VALUES
    vmac.h latest(1), v0, 0                 || addiu norm, norm, NORM_BYTES
    vmac.u acc, score(1, 0), -1             || srl $t2, number, 16
    vmac.s excess(1), score(1, 1), -65536
    vsub.u.mac acc, score(1, 0), score(0, 0), 1
    vsub.mac.s excess(0), score(1, 1), score(0, 1), 65536
    vcmp excess(1), 0
    vmov.lt score(1, 0), latest(0)
    vmov.lt score(1, 1), latest(1)
    vcmp excess(0), 0
    .for half, 0, 2
        vmov.lt score(1, half), score(0, half)
        vmov.lt score(0, half), latest(half)
    .endfor
    vmov.lt nearest(0), number              || addiu number, number, 1
    vmov.lt nearest(1), $t2                 || lbu $t0, 0(value)
compared:

    move $t0, chunk
    move chunk, next_chunk
    move next_chunk, $t0
    bnez next_count, request
    move count, next_count
    return_from $ra
.endroutine
