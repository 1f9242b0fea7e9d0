# For each query, the nearest of a set of descriptors, and Lowe's ratio test. The test's outcome is exact, and so is a
# nearest that passes it. pruned.s saves most of the work where it can, and plain.s does the rest.
#
# Pruning takes the set in blocks, between which each query is kept in `records`. `conclude` takes the outcomes.

.include "plain.s"
.include "pruned.s"

# Each side needs more than 7 batches. With fewer, an attempt that fails would cost too large a share.
FEW = 7 * PES
CAN_PRUNE = MOST_ROWS * PES > FEW and PARTY_END <= chunks + 2 * CHUNK_BYTES

.procedure write_notes(scalar from, limit)
    stage prepare
    call request_batch(lw(descriptors), lw(descriptor_stride), from, limit)
    for first, from, limit, PES
        dmawait 0
        call take_descriptors(QUERIES, first, limit)
    end
.endprocedure

# Gives the address of query `first`'s record. Transfers then move `count` records, up to the query's word `behind`.
.procedure shape_records(scalar first, count, behind) -> scalar address
    record_in_each_pe count, behind - SPREAD, RECORD_BYTES
    set address, lw(records) + first * RECORD_BYTES
.endprocedure

# The `count` queries at `at`, from number `first` on, have seen the set up to `limit`.
.procedure put_away(scalar at, first, count, limit)
    if limit == lw(descriptor_count)
        call conclude(at, first, count)
    else
        dmastore shape_records(first, count, SKETCH_SPREAD), at + SPREAD
    end
.endprocedure

.procedure resume_queries(scalar at, first, count, from)
    if from > 0
        dmaload shape_records(first, count, SKETCH_SPREAD), at + SPREAD
    end
.endprocedure

# Only the first block may have fewer than MOST_ROWS rows, since pruning gains most in the last.
.macro search_blocks
    .scalar from, behind
    call sketch_queries
    set from, 0
    set behind, ((lw(descriptor_count) - 1) // PES % MOST_ROWS + 1) * PES
    do
        .scalar done
        limit = min(behind, lw(descriptor_count))
        if limit - from > FEW
            call done, search_pruned(from, limit)
        else
            call write_notes(from, limit)
            set done, 0
        end
        dmawait 0
        call search_plainly(done, from, limit)
        dmawait 0
        set from, limit
        set behind, behind + MOST_ROWS * PES
    until from == lw(descriptor_count)
.endmacro

.procedure search
    .if CAN_PRUNE
        if min(lw(query_count), lw(descriptor_count)) > FEW and lw(ratio) >= LEAST_RATIO
            search_blocks
            return
        end
    .endif
    call write_notes(0, lw(descriptor_count))
    call search_plainly(0, 0, lw(descriptor_count))
    dmawait 0
.endprocedure
