MAX_FRAMES = 16
RUN_PIXELS = 12                                    # pixels that a PE takes at a time
.export MAX_FRAMES, RUN_PIXELS

GOOD = 0
UNCONVERGED = 1
NO_FRINGES = 2
TOO_FEW_SHIFTS = 3
STRAY_FRAME = 4
UNCERTAIN = 5
OTHER_SHIFTS = 6
FLICKER = 7
.export GOOD, UNCONVERGED, NO_FRINGES, TOO_FEW_SHIFTS, STRAY_FRAME, UNCERTAIN, OTHER_SHIFTS, FLICKER

# With a status of GOOD, the first three frames have become the phases in turns / 65536, the modulations, and the mask.
.signature
    inout u16 frames[frame_count, frame_bytes // 2]  # levels, whose rows are padded with zeros to whole runs
    u32 frame_count, 3, MAX_FRAMES
    u32 frame_bytes                         # padded with zeros to a run for every PE
    u32 width
    u32 height
    u32 given_range                         # that a pixel with fringes spans over the frames; 0 has it chosen
    u32 faintest_range                      # if the choice would be less, there are no fringes
    u32 are_given                           # 1 if the starting shifts are known, and 0 if they are a guess
    u32 squared_tolerance                   # single precision
    u32 iteration_limit
    u32 starting_shifts(2 * MAX_FRAMES)     # the cosine and the sine of each, in single precision
.endsignature

.signature findings
    out u32 status
    out u32 iterations
    out u32 least_range
    out u32 stray                           # the frame that does not fit, from 1
    out u32 phase_noise                     # twice the variance of the phase at the RMS modulation, in single precision
    out u32 shifts(2 * MAX_FRAMES)          # as starting_shifts
.endsignature
