# Brings the frames through local memory. A tile is a run of pixels for each PE, and a plane is one number for each
# pixel of the run.

.include "lib/transfers.inc"

TILE = PES * RUN_PIXELS
CHUNK = 3072                                # pixels, which are whole tiles on every array
.assert CHUNK % TILE == 0, "phase extraction needs a side of 4, 8 or 16"

# The passes.
SUM_RANGES = 0
SUM_PRODUCTS = 1
WRITE_PHASES = 2

.function runs_in_row() = (lw(width) + RUN_PIXELS - 1) // RUN_PIXELS
.function padded_pixels() = RUN_PIXELS * runs_in_row() * lw(height)

# The first pixel of a sampled tile. One chunk of each group is taken, at a place that no fringe can keep step with.
.procedure tile_start(scalar tile, group) -> scalar pixel
    n = tile // (CHUNK / TILE)
    set pixel, CHUNK * (n * group + (n * 40503 % 65536 * group >> 16)) + tile % (CHUNK / TILE) * TILE
.endprocedure

.procedure walk_tiles(scalar pass, group)
    .scalar tile, pixel, buffer
    last_pixel = padded_pixels() - 1
    rectangle TILE, lw(frame_count), lw(frame_bytes)
    deal RUN_PIXELS, RUN_PIXELS, 0
    set tile, 0
    set pixel, 0
    set buffer, INPUT
    dmaload lw(frames), buffer
    do
        set tile, tile + 1
        next_pixel = tile_start(tile, group)
        next_buffer = buffer ^ (INPUT ^ (INPUT + INPUT_WORDS))
        if next_pixel <= last_pixel
            dmaset ROWS, lw(frame_count)
            dmaload lw(frames) + 2 * next_pixel, next_buffer
            dmawait 1
        else
            dmawait 0
        end
        call read_pixels(buffer)
        if pass == SUM_RANGES
            call sum_tile_ranges
        elif pass == SUM_PRODUCTS
            call sum_tile_products(buffer, pixel)
        else
            call find_tile_phases(buffer)
            dmaset ROWS, OUTPUT_PLANES
            dmastore lw(frames) + 2 * pixel, OUTPUT
        end
        set pixel, next_pixel
        set buffer, next_buffer
    until pixel > last_pixel
.endprocedure
