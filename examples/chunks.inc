# For kernels that treat an image as a list of pixels.

.include "lib/transfers.inc"

CHUNK_WORDS = 128                           # in each PE
CHUNK_PIXELS = PES * CHUNK_WORDS

# Loads the chunk of `image` that starts at pixel `first` to local address 0, a pixel for each PE in turn. What the
# last one lacks is zero.
.procedure load_chunk(scalar first)
    pixels = min(lw(image_bytes) - first, CHUNK_PIXELS)
    if pixels < CHUNK_PIXELS
        dmawait 0
        fill 0, CHUNK_WORDS, 0
    end
    rectangle pixels, 1, 0
    deal 1, 0, 0
    dmaload.b lw(image) + first, 0
    dmawait 0
.endprocedure
