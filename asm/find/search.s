# Pairs the object's features, the queries, with their nearest in the frame. Each PE holds a query, and for a block of the
# frame:
#
#     1. The sketches give each descriptor a bound, which its distance cannot be below.
#     2. A few of the lowest bounds are the seeds. Their distances are measured.
#     3. The shortlist has all others whose bounds are in the query's range (match/range.s). Theirs are measured too.
#
# So the pairs that count are those of the plain search. That one takes over once pruning has cost more than it has saved.
#
# Steep views need the pairs that fail the ratio test, however far apart. With ample matches only those within a reach
# count, and that makes the ranges much shorter.

.include "pairs.s"
.include "credit.s"
.include "measure.s"

AMPLE_MATCHES = 80
AMPLE_SHARE = 8                             # and one feature in so many
AMPLE_RATIO = 80                            # at most, as a looser test passes that many by chance
REACH = 280 * 280 // RANK_UNIT

# The first batches may count on ample matches that are still to come. They are repeated if those fail to, so their number
# times the frame's features is at most this.
MOST_AT_RISK = 2400

.data
.align 4
ample:      .space 4                        # the least number of matches that is ample
trusted:    .space 4                        # how many of the first queries may count on them
at_risk:    .space 4                        # how many are to be repeated: up to the last that has done so
.text

# Whether the seeds of the first `count` queries give their share of ample matches.
.procedure keeps_pace(scalar count) -> scalar result
    .vector best(2), second(2)
    .scalar promised
    test_ratio best, second, QUERY
    ands id, count
    vmov.lt sum, 1
    pop promised
    set result, promised * sought_word(object.count) >= lw(ample) * count
.endprocedure

.procedure range_of(scalar reach) -> vector range
    .vector whole_range
    find_range range, whole_range, QUERY, RANK_UNIT, reach
.endprocedure

# A query that has found its match only on the shortlist may need more to confirm it.
.procedure has_grown(vector range, scalar count) -> scalar result
    .vector now, rest
    call now, range_of(REACH)
    vsub.mul rest, id, count, -1
    vcmp now, range
    ands rest, 0
    ors.all.gt
    pop result
.endprocedure

# Shows the frame's features from `from` to `limit` to the queries, while the credit lasts. Gives how many are done.
.procedure search_pruned(scalar from, limit) -> scalar done
    .scalar is_careful                      # the batch takes the whole range: before the last block, and when it is redone
    prepare_ranges
    size = limit - from
    call request_batch(lw(queries), sift.feature.BYTES, 0, lw(query_count))
    call request_sketches(from)
    set done, 0
    set is_careful, limit < lw(features)
    do
        .vector length, range
        .scalar reach
        count = min(lw(query_count) - done, PES)
        dmawait 0
        call request_slices(QUERY_SLICES, lw(queries), done, count)
        if done == 0 and lw(holds_frame) == 0
            call request_block(from, size)
        end
        call prepare_batch(QUERY)
        call label_queries(QUERY)
        call resume_queries(QUERY, done, count, from)
        call make_sketch(QUERY, 1)
        call make_bounds(from, size)
        call choose_seeds(size)
        call measure_seeds(count, size)
        set reach, NONE
        if is_careful == 0 and lw(matches) >= lw(ample)
            set reach, REACH
        elif is_careful == 0 and done < lw(trusted) and keeps_pace(count)
            set reach, REACH
            sw done + count, at_risk
        end
        call range, range_of(reach)
        call length, make_shortlist(size, count, range)
        call book_batch(length, size)
        if lw(credit) < 0
            exit
        end
        call request_batch(lw(queries), sift.feature.BYTES, done + PES, lw(query_count))
        call request_sketches(from)
        call measure_shortlist(length, size)
        set is_careful, limit < lw(features)
        if reach == REACH
            call is_careful, has_grown(range, count)
            if is_careful
                sw lw(credit) - PLAIN_CYCLES * size, credit
                call request_batch(lw(queries), sift.feature.BYTES, done, lw(query_count))
                next
            end
        end
        call label_nearest(from)
        call put_away(QUERY, done, count, limit)
        set done, done + count
    until done == lw(query_count) or lw(credit) < 0
    dmawait 0
.endprocedure

# Shows the whole frame to the first `count` queries. Only its first block may be short, as pruning gains most in the last.
.procedure search_blocks(scalar count)
    .scalar from
    sw count, query_count
    sw $zero, matches
    set from, 0
    do
        .scalar done, limit
        set done, 0
        set limit, lw(features)
        if CAN_PRUNE and lw(credit) >= 0 and lw(query_count) > PES and limit > FEW
            set limit, from + 1 + (limit - from - 1) % BLOCK
            if limit - from > FEW
                call done, search_pruned(from, limit)
            end
        end
        if done < lw(query_count)
            call search_plainly(done, from, limit)
            dmawait 0
        end
        set from, limit
    until from == lw(features)
    sw $zero, holds_frame
.endprocedure

.procedure match_object
    stage matching
    sw max(sought_word(object.count) // AMPLE_SHARE, AMPLE_MATCHES), ample
    if lw(ratio) > AMPLE_RATIO
        sw MAX_OBJECT_FEATURES + 1, ample
    end
    sw MOST_AT_RISK // lw(features) * PES, trusted
    sw $zero, at_risk
    call search_blocks(sought_word(object.count))
    all_matches = lw(matches)
    sw REACH, rank_limit
    if all_matches < lw(ample)
        sw NO_RANK, rank_limit
        if lw(at_risk) > 0
            sw $zero, trusted
            call search_blocks(lw(at_risk))
            sw all_matches, matches
        end
    end
.endprocedure
