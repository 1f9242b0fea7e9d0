# Drops the rejected candidates and sorts the points by scale class, so that the windows of a batch are about one size.

.include "refine.s"

# Needs the bucket_sizes that refinement has left in local memory.
.procedure sort_points(scalar source, records, destination) -> scalar points
    stage sort
    call open_list(source, records)
    sw source, bucket_cursors + DROPPED
    set points, 0
    for.plain bucket, 4, BUCKETS_END, 4
        .scalar low, high
        sw destination + points * RECORD_BYTES, bucket_cursors(bucket)
        vmov.u sum, [bucket_sizes + bucket]
        vmov.u sum, [bucket_sizes + bucket + 1]
        pop low
        pop high
        set points, points + low + (high << 16)
    end
    while records_left > 0
        take_batch_to_deal
        call deal_batch([record + point.bucket])
    end
    dmawait 0
.endprocedure
