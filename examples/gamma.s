# Applies a gamma of 1 / 2.2 through the rows' look-up tables.
#   twistor run examples/gamma.s --in image=samples/object.png --out result=bright.png

.include "chunks.inc"
.include "lib/tables.s"

.signature
    in u8 image[height, width]
    u32 width
    u32 height
    u32 image_bytes = width * height
    out u8 result[height, width]
.endsignature

.data
curve:
    .for grey, 0, 256
        .half round(255 * pow(grey / 255, 1 / 2.2))
    .endfor
.text

.procedure main
    call fill_tables(curve, 256)
    for first, 0, lw(image_bytes), CHUNK_PIXELS
        call load_chunk(first)
        for word, 0, CHUNK_WORDS
            lut [word]
            cdpe [word]
        end
        dmastore.b lw(result) + first, 0    # in the shape of the load
    end
.endprocedure
