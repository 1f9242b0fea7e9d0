# What the host exchanges beside SIFT's job. docs/find.md describes the numbers' formats.

.signature job                              # A place is in units, of which a pixel has 2^shift.
    in sift.feature object_address[object_count]  # in any order
    u32 object_count, 0, MAX_OBJECT_FEATURES
    u32 object_shift
    u32 object_outline(8)                   # x and y of its corners, clockwise
    u32 frame_shift
    u32 ratio                               # hundredths
    u32 tolerance                           # how far an inlier may be from its predicted place, in the frame's units
    u32 max_trials                          # a multiple of ROUND_TRIALS
    u32 seed                                # 16 bits
    work probe probes_address[sift.results_capacity]
    out pair pairs_address[object_count + MAX_BATCH]  # one for each of the object's features
.endsignature

.signature result                           # The fields after `found` count only if it is 1.
    out u32 status                          # SIFT's
    out u32 needed                          # likewise
    out u32 features                        # of the frame
    out u32 matches
    out u32 trials
    out u32 inliers
    out u32 found
    out i32 model(9)                        # / 65536
    out i32 origin(4)                       # the pair that the model counts places from
    out i32 corners(8)                      # the outline in the frame, in units / 256
.endsignature

.record pair                                # One of the object's features, and its match.
    u16 object_x
    u16 object_y
    u16 frame_x
    u16 frame_y
    u16 distance                            # between the descriptors: its square / DISTANCE_UNIT
    u16 state                               # 0 without a match, PAIR_MATCHED or PAIR_INLIER
.endrecord

.record probe                               # What the search needs of a frame's feature, beside its descriptor.
    u32 spread
    u16 x
    u16 y
.endrecord

DISTANCE_UNIT = 128
PAIR_MATCHED = 1
PAIR_INLIER = 2
MAX_BATCH = 256
MAX_OBJECT_FEATURES = 65535
MAX_TOLERANCE = 512
ROUND_TRIALS = 256
MAX_TRIALS = 16384
MIN_INLIERS = 8
.export DISTANCE_UNIT
.export PAIR_MATCHED, PAIR_INLIER, MAX_BATCH, MAX_OBJECT_FEATURES, MAX_TOLERANCE, ROUND_TRIALS, MAX_TRIALS, MIN_INLIERS

# With (x, y) in the object and (u, v) in the frame, both from the origin, a model says that
#     u w = SHIFT_UNIT u1 + ux x + uy y,    v w = SHIFT_UNIT v1 + vx x + vy y,    w = (wx x + wy y) / 65536 + w1.
SHIFT_UNIT = 8192
U1 = 0
UX = 1
UY = 2
V1 = 3
VX = 4
VY = 5
WX = 6
WY = 7
W1 = 8
TERMS = 9
.export SHIFT_UNIT

PLACES = 4                                  # the words that a pair opens with

# Transfers move records of `words` words: `count` of them or a whole batch, whichever is less.
.procedure shape_batch(scalar count, words)
    if count > PES
        set count, PES
    end
    dmaset LENGTH, count * words
    dmaset ROWS, 1
    dmaset RUN, words
.endprocedure
