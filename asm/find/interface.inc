# What the host exchanges beside SIFT's job. docs/use/find.md describes the numbers' formats.

.signature job                              # Lengths are stored in units, 2^shift to a pixel, and the ratio in hundredths.
    in sift.feature object_address[all_features]  # those of one object after another, each's in any order
    u32 all_features
    u32 object_count = all_features, 0, min(all_features, MAX_OBJECT_FEATURES)  # These three are the first `object`.
    u32 object_width, 1, sift.MAX_IMAGE_SIDE
    u32 object_height, 1, sift.MAX_IMAGE_SIDE
    in object objects_address[further_objects]  # the others
    u32 further_objects = 0
    option u32 copies = 1, 1, MAX_COPIES    # Seek up to this many copies of each object
    u32 motion = MOTION_HOMOGRAPHY, MOTION_SIMILARITY, MOTION_HOMOGRAPHY
    int side = max(sift.image_width, sift.image_height)
    u32 frame_shift = 2 + (side <= 4096) + (side <= 2048) + (side <= 1024) + (side <= 512)
    option u32 ratio = 0.8, 0.01, 1 -> 100 * ratio  # Limit of the nearest's distance over the second's
    option u32 tolerance = 3, 0.01, MAX_TOLERANCE >> frame_shift -> ceil(64 * tolerance) * (1 << frame_shift) + 63 >> 6  # An inlier's largest error, in pixels
    option u32 max_error = 8, 0.01, 1e9 -> min(ceil(64 * max_error) * (1 << frame_shift) + 63 >> 6, 0x7fffffff)  # The outline's largest predicted error, in pixels
    option u32 max_trials = 2048, 1, MAX_TRIALS  # Try no more samples than this
    option u32 seed = 0, 0, 0xffff          # Vary the samples
    work probe probes_address[sift.results_capacity]
    work sketch sketches_address[sift.results_capacity + MAX_BATCH]
    out pair pairs_address[all_features * copies + MAX_BATCH]  # for each copy of each object, one for each feature
    out result results_address[further_objects + 1, copies]  # of each object, up to the first copy that is not found
.endsignature

.signature result                           # Of the last search. The fields after `found` are 0 unless it is 1.
    out u32 status                          # SIFT's
    out u32 needed                          # likewise
    out u32 features                        # of the frame
    out u32 matches
    out u32 trials
    out u32 inliers
    out u32 reason                          # 0, or why it is not found
    out u32 found
    out i32 model(9)                        # a matrix, by rows
    out i32 origin(4)                       # the pair that the model counts places from
    out i32 corners(8)                      # the outline in the frame, in units / 256
    out u32 error                           # that is to be expected of them, likewise
    out u32 visible                         # the share of the object that the inliers span, / 65536
    out u32 model_shift                     # the object's
    out u32 first_pair                      # the number of the first that belongs to this copy
.endsignature

.record object
    u32 count                               # of its features
    u32 width                               # of its picture
    u32 height
.endrecord

# With ample matches, the search does not tell which feature is nearest if it is no match and too far to count.
.record pair                                # One of the object's features, and its nearest in the frame.
    u16 object_x
    u16 object_y
    u16 frame_x
    u16 frame_y
    u16 shape                               # the frame's feature's less the object's
    i16 rank                                # the lower the likelier; negative for a match; NO_RANK if none is nearest
    u16 distance                            # between the descriptors: its square / DISTANCE_UNIT
    u16 state                               # 0 without a match, PAIR_MATCHED or PAIR_INLIER
.endrecord

.record probe                               # What the search needs of a frame's feature, beside its descriptor.
    u32 spread
    u16 x
    u16 y
    u16 shape                               # 256 times its angle in turns / 256, plus its size in octaves / 8
    u16 spare
.endrecord

.record sketch                              # Of a frame's descriptor, for pruning the search.
    u16 spread
    u8 waves(40)
.endrecord
.export probe.BYTES, sketch.BYTES

# Each is the number of its unknowns.
MOTION_SIMILARITY = 4
MOTION_AFFINE = 6
MOTION_HOMOGRAPHY = 8
.export MOTION_SIMILARITY, MOTION_AFFINE, MOTION_HOMOGRAPHY

FEW_FEATURES = 1
FEW_INLIERS = 2
CONTRADICTED = 3
COLLINEAR = 4
UNCERTAIN = 5
.export FEW_FEATURES, FEW_INLIERS, CONTRADICTED, COLLINEAR, UNCERTAIN

DISTANCE_UNIT = 128
NO_RANK = 32767
PAIR_MATCHED = 1
PAIR_INLIER = 2
MAX_BATCH = 256
MAX_OBJECT_FEATURES = 65535
MAX_COPIES = 64
MAX_TOLERANCE = 512
ROUND_TRIALS = 64
MAX_TRIALS = 16384
MIN_INLIERS = 8
.export DISTANCE_UNIT, NO_RANK, PAIR_MATCHED, PAIR_INLIER, MAX_BATCH, MAX_OBJECT_FEATURES, MAX_COPIES
.export MAX_TOLERANCE, ROUND_TRIALS, MAX_TRIALS, MIN_INLIERS

# With (x, y) in the object and (u, v) in the frame, both from the origin, the model takes (x, y, ONE) to a multiple
# of (u, v, ONE).
ONE = 16384
.export ONE
