# The modes of sampling. docs/use/crop-resize.md defines them.
ALIGN_CORNERS = 0
STRICT_ALIGN_CORNERS = 1
OFFSET_CORNERS = 2
DEFAULT = 3
UNALIGN_CORNERS = 4
.export ALIGN_CORNERS, STRICT_ALIGN_CORNERS, OFFSET_CORNERS, DEFAULT, UNALIGN_CORNERS

.record box                                 # edges are in pixels / 65536, and may be reversed
    i32 x_edges(2)
    i32 y_edges(2)
    u32 image_width
    u32 image_height
    u32 image                               # planes of bytes, one for each channel
.endrecord

.signature
    in box boxes[box_count]
    u32 box_count
    u32 channels = 1
    out u16 crops[box_count, channels, crop_height, crop_width]  # grey levels / 256
    u32 crop_width, 1, 65535
    u32 crop_height, 1, 65535
    u32 sampling = ALIGN_CORNERS, ALIGN_CORNERS, UNALIGN_CORNERS
    u32 nearest = 0, 0, 1                   # 1 for the nearest pixel, and 0 to interpolate
    u32 extrapolation = 0, 0, 65535         # grey levels / 256
.endsignature
