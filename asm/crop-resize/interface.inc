# The modes of sampling. docs/crop-resize.md defines them.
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

.parameters
    u32 boxes
    u32 box_count
    u32 channels
    u32 crops                               # 16-bit grey levels / 256, by box, channel, row and column
    u32 crop_width
    u32 crop_height
    u32 sampling
    u32 nearest                             # 1 for the nearest pixel, and 0 to interpolate
    u32 extrapolation                       # grey levels / 256
.endparameters
