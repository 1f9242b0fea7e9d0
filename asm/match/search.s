# Compares each PE's query with every descriptor of the set.

# Data memory has two chunks of the set, each with its norms: one is read while the other arrives.
CHUNK = 32
CHUNK_NORMS = CHUNK * VALUES
CHUNK_BYTES = CHUNK_NORMS + CHUNK * NORM_BYTES

.data
.align 4
chunks:     .space 2 * CHUNK_BYTES
.text

.function chunk_at(first) = chunks + (first // CHUNK) % 2 * CHUNK_BYTES
.function chunk_size(first) = max(0, min(lw(descriptor_count) - first, CHUNK))

.procedure request_chunk(scalar first)
    chunk = chunk_at(first)
    count = chunk_size(first)
    rectangle VALUES / 2, count, lw(descriptor_stride)
    dmaload.c lw(descriptors) + first * lw(descriptor_stride), chunk
    single_row count * (NORM_BYTES / 2)
    dmaload.c lw(norms) + first * NORM_BYTES, chunk + CHUNK_NORMS
.endprocedure

# `best` and `second` are the two lowest |d|^2 - 2 q.d, and `nearest` is the number of the first that gave the lowest.
# Each has two words.
.procedure search -> vector nearest(2), best(2), second(2)
    FAR = 256                               # in the upper word: beyond any score
    .for half, 0, 2
        vmov nearest(half), 0
        vmov best(half), half * FAR
        vmov second(half), half * FAR
    .endfor
    call request_chunk(0)
    for first, 0, lw(descriptor_count), CHUNK
        call request_chunk(first + CHUNK)
        dmawait 2
        .scalar values, norm
        set values, chunk_at(first)
        set norm, values + CHUNK_NORMS
        for.plain number, first, first + chunk_size(first)
            .vector score(2), over_second, over_best
            vmov.u acc, lhu(norm)
            .for k, 0, VALUES
                vmac acc, [query + k], lbu(values + k)
            .endfor
            vmac score(0), lhu(norm + 2), 65536
            vmac.h score(1), 0, 0
            vmac.u acc, second(0), -1
            vmac.s over_second, second(1), -65536
            vsub.u.mac acc, second(0), best(0), 1
            vsub.mac.s over_best, second(1), best(1), 65536

            vcmp over_second, 0
            .for half, 0, 2
                vmov.lt second(half), score(half)
            .endfor
            vcmp over_best, 0
            .for half, 0, 2
                vmov.lt second(half), best(half)
                vmov.lt best(half), score(half)
            .endfor
            vmov.lt nearest(0), number
            vmov.lt nearest(1), number >> 16
            set values, values + VALUES
            set norm, norm + NORM_BYTES
        end
    end
.endprocedure
