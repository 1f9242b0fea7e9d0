# What the host and the stages exchange. docs/sift.md describes the numbers' formats.

.parameters job                             # Addresses count from the start of the window.
    u32 image_address
    u32 image_stride                        # bytes from row to row
    u32 image_width
    u32 image_height
    u32 doubling                            # 1 for first octave -1, else 0
    u32 candidate_threshold                 # 0.8 of the next
    u32 contrast_threshold                  # grey levels / 256
    u32 edge_threshold                      # 4 r / (r + 1)^2, / 65536
    u32 max_features                        # 0 keeps all
    u32 maps_address                        # the gradient maps, with APRON_ROWS before and after them
    u32 map_pitch                           # bytes from row to row, in every octave
    u32 first_list
    u32 second_list
    u32 list_capacity                       # records in each list
    u32 results_address
    u32 results_capacity                    # features
    u32 root_sift                           # 1 for RootSIFT descriptors
    u32 upright                             # 1 for one feature at each point, at angle 0
    u32 mask_address
    u32 mask_stride                         # 0 for no mask; else a feature whose nearest byte of it is 0 is dropped
.endparameters

RECORD_VERSION = 1
STATUS_COMPLETE = 0
STATUS_RESULTS_FULL = 1
STATUS_LISTS_FULL = 2
.export RECORD_VERSION, STATUS_COMPLETE, STATUS_RESULTS_FULL, STATUS_LISTS_FULL

.record summary                             # The results are this, then `count` features in no fixed order.
    u32 version
    u32 status
    u32 count
    u32 needed                              # features found, or records that a list had to hold
.endrecord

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
    u32 address                             # of its nearest gradient sample, from maps_address
    u16 scale                               # (fitted level + 0.5) * 64
    u16 map_width
    u16 map_height
    u16 spare
.endrecord
.assert point.bucket == feature.reserved, "a point must open as a feature does"

BASE_SIGMA = 1.6
SCALES = 3

# Points of one scale class share a window size.
MAX_SCALE = 320
CLASS_SHIFT = 3
CLASSES = (MAX_SCALE >> CLASS_SHIFT) + 1
.function sigma_of(scale) = BASE_SIGMA * pow(2, (scale / 64 - 0.5) / SCALES)

# An octave has four maps: the gradients of levels 1 to 3, then the next octave's level 0.
MAPS = 4
MAP_SPARE_ROWS = 9                          # beyond height / 2, for the rows that the levels lag each other by
APRON_ROWS = 28                             # a window may be read this far beyond its map
ANGLE_MASK = 0xfe00
MAGNITUDE_MASK = 0x01ff
.export MIN_OCTAVE_SIDE, MAPS, MAP_SPARE_ROWS, APRON_ROWS
