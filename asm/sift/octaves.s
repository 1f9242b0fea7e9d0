# Walks the octaves strip by strip. docs/internals/sift-pyramid.md describes the walk.

.include "lib/tables.s"
.include "lib/transfers.inc"
.include "strip.s"

MIN_OCTAVE_SIDE = 12

.data
.align 4
octave_width:       .word 0
octave_height:      .word 0
octave_planes:      .word 0                 # MAPS for each earlier octave
octave_maps:        .word 0                 # the address of the octave's first map
map_bytes:          .word 0                 # from one of its maps to the next
earlier_map_rows:   .word 0                 # of one map, summed over the earlier octaves
.text

.function map_rows(height) = (height >> 1) + MAP_SPARE_ROWS

# Leaves the gradient maps, and `count` candidates in first_list if they fit.
.procedure build_pyramid -> scalar count
    .scalar width, height
    stage pyramid
    sw 0, candidate_count
    fill 0, LOCAL_WORDS, 0                  # rows beyond an octave's edges are read, though they change no result

    doubles = lw(doubling) > 0
    sw doubles * DOUBLED_IMAGE, source_kind
    sw lw(image_address), source_address
    sw lw(image_stride), source_stride
    set width, (lw(image_width) << doubles) - doubles
    set height, (lw(image_height) << doubles) - doubles
    sw lw(maps_address) + APRON_ROWS * lw(map_pitch), octave_maps
    sw 0, octave_planes
    sw 0, earlier_map_rows

    while min(width, height) >= MIN_OCTAVE_SIDE
        .scalar start
        sw map_rows(height) * lw(map_pitch), map_bytes
        sw width, octave_width
        sw height, octave_height
        set start, 0
        do
            call open_strip(start)
            if start + lw(octave_planes) == 0   # once, while the first rows arrive
                prepare_gradients
                prepare_extrema
                prepare_sending
            end
            call walk_strip
            set start, lw(strip_after)
        until start == lw(octave_width)

        entry = lw(octave_planes) + OCTAVE_ENTRIES
        lutwrite entry + OCTAVE_WIDTH, lw(octave_width)
        lutwrite entry + OCTAVE_HEIGHT, lw(octave_height)
        lutwrite entry + OCTAVE_MAP_ROWS, lw(earlier_map_rows)

        # The last map is the next octave's source.
        next_maps = lw(octave_maps) + MAPS * lw(map_bytes)
        sw next_maps, octave_maps
        sw lw(octave_planes) + MAPS, octave_planes
        sw lw(earlier_map_rows) + map_rows(lw(octave_height)), earlier_map_rows
        set width, (lw(octave_width) + 1) >> 1
        set height, (lw(octave_height) + 1) >> 1
        sw HALVED_LEVEL, source_kind
        sw next_maps - lw(map_bytes), source_address
        sw lw(map_pitch), source_stride
    end
    dmawait 0
    set count, lw(candidate_count)
.endprocedure
