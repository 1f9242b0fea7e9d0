# What a found copy covers: of the object, and of the frame's features.

.include "search.s"
.include "outline.s"

DIRECTIONS = 8
.function across(k) = round(cos(k * PI / 4))

# The inliers' span is the smallest octagon around them.
.procedure visible_share -> scalar share
    .vector reach(DIRECTIONS)               # halved
    .scalar extent(DIRECTIONS), twice_area
    .for k, 0, DIRECTIONS
        vmov reach(k), -32768
    .endfor
    for first, 0, sought_word(object.count), PES
        at = hold_batch(first)
        vcmp [match + at + pair.state], PAIR_INLIER
        .for k, 0, DIRECTIONS
            .vector here
            vmul acc, [match + at + pair.object_x], 32768 * across(k)
            vmac.h here, [match + at + pair.object_y], 32768 * across(k - 2)
            vmax.eq reach(k), reach(k), here
        .endfor
    end
    repeat.plain SIDE - 1
        .for k, 0, 2 * DIRECTIONS
            route reach(k % DIRECTIONS)
            vmax reach(k % DIRECTIONS), reach(k % DIRECTIONS), k < DIRECTIONS ? left : up
        .endfor
    end
    vcmp id, 0
    .for k, 0, DIRECTIONS
        vmov.eq sum, reach(k)
    .endfor
    .for k, 0, DIRECTIONS
        pop extent(k)
    .endfor
    set twice_area, 2 * (extent(0) + extent(4)) * (extent(2) + extent(6))
    .for corner, 0, 4
        cut = extent(2 * corner) + extent((2 * corner + 2) % DIRECTIONS) - extent(2 * corner + 1)
        set twice_area, twice_area - cut * cut
    .endfor
    whole = (lw(its_last) * lw(its_last + 4) >> 1) + 1
    set share, max(min(quotient(twice_area, whole) >> 8, 65536), 0)
.endprocedure

edges = OUTLINE_END
.assert edges + 48 <= scratch + SCRATCH_BYTES, "the fit's numbers must fit"

# Puts the frame's features within the outline out of the search's reach.
.procedure take_probes
    .scalar address
    for corner, 0, 4
        from = rays + 12 * corner
        to = rays + 12 * ((corner + 1) & 3)
        .for k, 0, 3
            i = 4 * ((k + 1) % 3)
            j = 4 * ((k + 2) % 3)
            store_cross work + 8 * k, lw(from + i) >> 8, lw(to + j) >> 8, lw(from + j) >> 8, lw(to + i) >> 8
        .endfor
        call $zero, normalise_numbers(edges + 12 * corner, work, 3, 15)
    end
    set address, lw(probes_address)
    for first, 0, lw(features), PES
        call shape_batch(lw(features) - first, probe.WORDS)
        dmaload address, 0
        dmawait 0
        vcmp v0, -1
        for.plain edge, edges, edges + 48, 12
            .vector side
            vsub.mul acc, [probe.x], origin_at(pair.frame_x), lw(edge)
            vsub.mac acc, [probe.y], origin_at(pair.frame_y), lw(edge + 4)
            vmac.s side, ONE, lw(edge + 8)
            ands side, 0
        end
        vor.gt [probe.spread + 1], [probe.spread + 1], TAKEN
        dmastore address, 0
        set address, address + PES * probe.BYTES
    end
    dmawait 0
.endprocedure
