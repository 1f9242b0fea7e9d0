# Drops the points whose nearest pixel is 0 in the job's mask.

.include "lists.s"

MOST_DOUBLINGS = 11                         # from half pixels to those of a largest image's last octave

# `pixel_size` is that of the point's octave, in half pixels of the image.
.macro nearest_pixel result, pixel, offset, pixel_size
    .vector halves
    vmul halves, pixel, pixel_size
    vmul.r.h acc, halves, 32768
    vadd.mac.h result, offset, offset, pixel_size
.endmacro

# The address of each point's pixel of the mask.
.macro locate_in_mask low, high
    .vector doublings, pixel_size, x, y
    vadd doublings, [record + point.octave], 1
    vmov pixel_size, 1
    for.plain done, 0, MOST_DOUBLINGS
        vcmp doublings, done
        vmul.gt pixel_size, pixel_size, 2
    end
    nearest_pixel x, [record + point.x], [record + point.x_offset], pixel_size
    nearest_pixel y, [record + point.y], [record + point.y_offset], pixel_size
    vmul acc, y, lhu(mask_stride)
    vadd.u.mac low, x, lhu(mask_address), 1
    vmcc acc, y, lhu(mask_stride + 2)
    vmac high, lhu(mask_address + 2), 1
.endmacro

# Brings each point's byte of the mask to WORKSPACE.
.procedure fetch_mask
    .vector low, high, turn
    .scalar place
    locate_in_mask low, high
    vadd turn, id, 1
    repeat.plain READ_AHEAD
        ask_next_pe low, turn
        vmov.u.eq sum, high
    end
    single_row 1
    set place, WORKSPACE
    repeat.plain batch_size
        .scalar half(2)
        pop half(0)
        pop half(1)
        ask_next_pe low, turn
        vmov.u.eq sum, high
        dmaload.b half(1) << 16 | half(0), place
        set place, place + ONE_PE
    end
    stop_asking
    stop_asking
    dmawait 0
.endprocedure

.procedure apply_mask(scalar list, count) -> scalar kept
    stage mask
    call open_filter(list, count)
    while records_left > 0
        .vector bucket
        take_batch_to_deal
        call fetch_mask
        vmin.mul bucket, [WORKSPACE], 1, KEPT
        call deal_batch(bucket)
    end
    close_filter list, kept
.endprocedure
