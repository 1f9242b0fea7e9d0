# The Sobel filter: edges = min(255, |dx| + |dy|). The image's border stays 0.

.include "lib/transfers.inc"

.signature
    in u8 image[image_height, image_width]
    u32 image_width
    u32 image_height
    out u8 edges[image_height, image_width]
.endsignature

TILE_ROWS = LOCAL_WORDS / 2
RESULTS = TILE_ROWS                         # a local address

.procedure main
    width = lw(image_width)
    height = lw(image_height)
    for x, 0, width - 2, PES - 2
        for y, 0, height - 2, TILE_ROWS - 2
            tile_width = min(width - x, PES)
            tile_height = min(height - y, TILE_ROWS)
            corner = y * width + x

            rectangle tile_width, tile_height, width
            deal 1, 1, 0                    # PE i gets column i, with row r at address r
            dmaload.b lw(image) + corner, 0
            dmawait 0

            call filter_tile(tile_height)

            rectangle tile_width - 2, tile_height - 2, width
            dmastore.b lw(edges) + corner + width + 1, in_pe(1, RESULTS + 1)
        end
    end
.endprocedure

.procedure filter_tile(scalar height)
    for row, 1, height - 1
        .vector smooth, change, dx, dy, minus_dx, minus_dy, total
        vadd acc, [row - 1], [row + 1]      # down this PE's column: 1 2 1
        vmac smooth, [row], 2
        vsub change, [row + 1], [row - 1]   # -1 0 1
        route smooth                        # across: -1 0 1
        vmov acc, right
        vmac dx, left, -1
        route change                        # 1 2 1
        vadd acc, change, left
        vadd.mac dy, change, right, 1
        vsub minus_dx, v0, dx
        vsub minus_dy, v0, dy
        vmax acc, dx, minus_dx
        vmax.mac total, dy, minus_dy, 1
        vmin [RESULTS + row], total, 255
    end
.endprocedure
