# Skewed storage: any line of PES pixels, and any window of SIDE x SIDE, has one pixel in every PE.
#
# Pixel (x, y) of an image at local address `image` is in
#
#   PE       (x + y * SIDE) % PES
#   address  image + y * pitch + x // PES
#
# skew_line and skew_window give each PE its address modifier, after which `[image + index]` reads or writes the
# whole line or window in one instruction. `index` is one of v1..v15. `x` and `y` are constants or scalar registers,
# in 0..32767. `pitch` is a constant or a scalar register. All three macros that compute overwrite `acc`.

.function skew_pitch(width) = (width + PES - 1) // PES

# Sets the transfer registers that make dmaload and dmastore use this layout, from PE 0 on, for a constant `pitch`.
.macro skew_transfers pitch, scratch
    li scratch, 1
    dmaset RUN, scratch
    li scratch, SIDE
    dmaset ROW_PE, scratch
    li scratch, pitch
    dmaset ROW_STEP, scratch
.endmacro

# place = how far this PE is along the ring from the one that holds (x, y).
.macro skew_place place, x, y
    vsub acc, id, x
    vmac place, y, -SIDE
    vand place, place, PES - 1
.endmacro

# The line that starts at (x, y). This PE gets pixel (x + column, y).
.macro skew_line index, column, x, y, pitch
    skew_place column, x, y
    vadd.mul.h index, column, x, 65536 / PES
    vmul acc, y, pitch
    vmac index, index, 1
.endmacro

# The window whose top left corner is (x, y). This PE gets pixel (x + column, y + row).
.macro skew_window index, column, row, x, y, pitch
    skew_place row, x, y
    vand column, row, SIDE - 1
    vmul.h row, row, 65536 / SIDE
    vadd.mul.h index, column, x, 65536 / PES
    vadd.mul acc, row, y, pitch
    vmac index, index, 1
.endmacro
