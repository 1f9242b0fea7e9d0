# What the host and the stages exchange. docs/use/sift.md describes the numbers' formats.

MAX_IMAGE_SIDE = 8192
MAX_OCTAVES = 11
.export MAX_IMAGE_SIDE

.signature job                              # Addresses count from the start of the window.
    option int first_octave = -1, -1, 0     # -1 doubles the image first
    in u8 image_address[image_height, image_stride]
    u32 image_stride                        # bytes from row to row
    u32 image_width = image_stride, 1, min(image_stride, MAX_IMAGE_SIDE)
    u32 image_height, 1, MAX_IMAGE_SIDE
    u32 doubling = first_octave < 0, 0, 1
    u32 candidate_threshold = round(0.8 * (contrast_threshold * 255 * 256))
    option u32 contrast_threshold = 0.04 / 3, 0, 0.5 -> round(contrast_threshold * 255 * 256)  # Least contrast, of full scale: OpenCV's contrastThreshold / 3
    option real edge_ratio = 10, 1, 1000    # Largest ratio of curvatures, as OpenCV's edgeThreshold
    u32 edge_threshold = round(65536 * 4 * edge_ratio / ((edge_ratio + 1) * (edge_ratio + 1)))
    option u32 max_features = 0, 0, 0xffffffff  # Keep this many, of the highest contrast; 0 keeps all

    int first_width = (image_width << doubling) - doubling
    int first_height = (image_height << doubling) - doubling
    work u8 maps_address[MAPS * (first_height + MAX_OCTAVES * (MAP_SPARE_ROWS + 1)) + 2 * APRON_ROWS, map_pitch]
    u32 map_pitch = (first_width + 7) // 8 * 8  # bytes from row to row, in every octave
    work point first_list[list_capacity]
    work point second_list[list_capacity]
    u32 list_capacity = first_width * first_height // 24 + 256, 1, 0xffffffff
    out u8 results_address[summary.BYTES + results_capacity * feature.BYTES]
    u32 results_capacity = first_width * first_height // 64 + 256, 1, 0xffffffff

    option u32 root_sift = 0, 0, 1          # Make RootSIFT descriptors
    option u32 upright = 0, 0, 1            # Give each point one feature, at angle 0
    in u8 mask_address[image_height, mask_stride]  # a feature whose nearest byte of it is 0 is dropped
    u32 mask_stride = 0                     # 0 for no mask
    .assert mask_stride == 0 or mask_stride >= image_width, "the mask is narrower than the image"
.endsignature

RECORD_VERSION = 1
STATUS_COMPLETE = 0
STATUS_RESULTS_FULL = 1
STATUS_LISTS_FULL = 2
.export RECORD_VERSION, STATUS_COMPLETE, STATUS_RESULTS_FULL, STATUS_LISTS_FULL

.signature summary                          # The results are this, then `count` features in no fixed order.
    out u32 version
    out u32 status
    out u32 count
    out u32 needed -> list_capacity, results_capacity  # features found, or records that a list had to hold
.endsignature

.record feature
    u16 contrast                            # grey levels / 256
    i16 octave                              # one of its pixels is 2^octave pixels of the image
    u16 y
    u16 x
    u16 level
    u16 angle                               # atan2(dI/dy, dI/dx) in turns / 65536
    i16 y_offset                            # from that pixel, / 16384
    i16 x_offset
    u16 sigma                               # in the octave's pixels / 4096
    u16 reserved(3)
    u8 descriptor(128)
.endrecord

.record point                               # What the lists hold after refinement. It opens as a feature does.
    u16 contrast
    i16 octave
    u16 y
    u16 x
    u16 level
    u16 angle
    i16 y_offset
    i16 x_offset
    u16 sigma
    u16 bucket                              # 4 * (scale class + 1), or 0 for a rejected candidate
    u32 address                             # of its nearest gradient sample, from the first map
    u16 scale                               # (fitted level + 0.5) * 64
    u16 map_width
    u16 map_height
    u16 spare
.endrecord
.assert point.bucket == feature.reserved, "a point must open as a feature does"

BASE_SIGMA = 1.6
SCALES = 3

# A fit moves a point by one level at most. Points of one scale class share a window size.
MIN_SCALE = 32
MAX_SCALE = 288
CLASS_SHIFT = 2
CLASSES = (MAX_SCALE >> CLASS_SHIFT) + 1
.function sigma_of(scale) = BASE_SIGMA * pow(2, (scale / 64 - 0.5) / SCALES)

# An octave has four maps: the gradients of levels 1 to 3, then the next octave's level 0.
MAPS = 4
MAP_SPARE_ROWS = 9                          # beyond height / 2, for the rows that the walk stores past the end
APRON_ROWS = 28                             # a window may be read this far beyond its map
ANGLE_MASK = 0xfe00
MAGNITUDE_MASK = 0x01ff
.export MIN_OCTAVE_SIDE, MAPS, MAP_SPARE_ROWS, APRON_ROWS
