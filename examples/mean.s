# The mean grey level, rounded down, by the adder trees.
#   twistor run examples/mean.s --in image=samples/object.png --print mean

.include "chunks.inc"

.signature
    in u8 image[image_bytes]
    u32 image_bytes, 1, 0x7fffffff
    out u32 mean
.endsignature

.procedure main
    .scalar whole, rest                     # the sum so far, divided by the pixels, as it may not fit 32 bits
    pixels = lw(image_bytes)
    set whole, 0
    set rest, 0
    for first, 0, pixels, CHUNK_PIXELS
        .scalar chunk_sum
        call load_chunk(first)
        vmov acc, 0
        for word, 0, CHUNK_WORDS
            vmac acc, [word], 1
        end
        vmac.u sum, v0, 0
        pop chunk_sum
        set whole, whole + (rest + chunk_sum) // pixels
        set rest, (rest + chunk_sum) % pixels
    end
    sw whole, mean
.endprocedure
