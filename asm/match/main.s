# For each query, the nearest of a set of descriptors, if it passes Lowe's ratio test.
#
# Each PE holds one query, and the control unit broadcasts the set. As |q - d|^2 = |q|^2 + (|d|^2 - 2 q.d), the search
# ranks by the bracket alone: one multiply for each of a descriptor's 128 bytes.

.include "lib/scalar.inc"

.data
queries:            .word 0
query_count:        .word 0
descriptors:        .word 0
descriptor_count:   .word 0
norms:              .word 0                 # working memory: four bytes for each descriptor
results:            .word 0                 # for each query, 32 bits each: the nearest or -1, and its squared distance
ratio:              .word 0                 # hundredths
.text

VALUES = 128
NORM_BYTES = 4
RESULT_WORDS = 4

# Local memory
QUERY = 0
NORM = VALUES
RESULT = NORM + 2
PACKED = RESULT + RESULT_WORDS              # words arrive twice as fast as bytes

batch_size = $k0
cursor = $s6
records_left = $s7
output = $s0

.routine main
    stage norms
    lw records_left, descriptor_count
    lw cursor, descriptors
    beqz records_left, match_queries
    lw output, norms
measure:
    call load_batch
    one_record_per_pe batch_size, NORM_BYTES / 2, NORM_BYTES
    li $t0, NORM
    dmastore output, $t0
    bnez records_left, measure
    addiu output, output, PES * NORM_BYTES

match_queries:
    lw records_left, query_count
    lw cursor, queries
    beqz records_left, done
    lw output, results
batch:
    stage search
    call load_batch
    call search
    call test_ratio
    one_record_per_pe batch_size, RESULT_WORDS, 2 * RESULT_WORDS
    li $t0, RESULT
    dmastore output, $t0
    bnez records_left, batch
    addiu output, output, PES * 2 * RESULT_WORDS
done:
    halt
.endroutine

# Gives each PE the next descriptor at `cursor`. Out: QUERY, times -2; NORM, its squared length.
.routine load_batch
    GROUP = 8
    at_most batch_size, records_left, PES
    one_record_per_pe batch_size, VALUES / 2, VALUES
    li $s2, PACKED
    dmaload cursor, $s2
    subu records_left, records_left, batch_size
    sll $t0, batch_size, log2(VALUES)
    addu cursor, cursor, $t0
    vmov v16, 0                             || li $s1, QUERY
    vmov v17, 0                             || li $t0, VALUES / GROUP
    dmawait 0
    loop $t0, done
    .for k, 0, GROUP / 2
        vand v(1 + 2 * k), [$s2], 255
        vsrl v(2 + 2 * k), [$s2], 8         || addiu $s2, $s2, 1
    .endfor
    vmov.u acc, v16
    vmac acc, v17, 65536
    .for k, 0, GROUP
        vmac v16, v(1 + k), v(1 + k)
    .endfor
    vmcc v17, v0, 0
    .for k, 0, GROUP
        vmul [$s1], v(1 + k), -2            || addiu $s1, $s1, 1
    .endfor
done:
    vmov [NORM], v16                        || jr $ra
    vmov [NORM + 1], v17
.endroutine

.include "search.s"

# Writes RESULT. The test is 10000 nearest < ratio^2 second nearest, and fails without a second.
.routine test_ratio
    margin = v1
    lw $t0, ratio
    lw $t1, descriptor_count
    multu $t0, $t0
    .for rank, 0, 2
        vadd.u score(rank, 0), score(rank, 0), [NORM]
        vadd.mcc score(rank, 1), score(rank, 1), [NORM + 1], 1
    .endfor
    sltiu $t1, $t1, 2
    mflo $t0
    addiu $t1, $t1, -1
    and $t0, $t0, $t1
    negu $t0, $t0
    vmul.u acc, score(0, 0), 10000
    vmac.u acc, score(1, 0), $t0
    vmcc acc, score(0, 1), 10000
    vmac.s margin, score(1, 1), $t0
    vcmp margin, 0
    .for half, 0, 2
        vsel.lt [RESULT + half], nearest(half), -1
        vmov [RESULT + 2 + half], score(0, half)
    .endfor
    return_from $ra
.endroutine
