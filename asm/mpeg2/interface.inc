# What the host gives for a picture. Addresses are in the window. A frame is its luma rows and then its chroma rows,
# which hold Cb and Cr in turn, so that both are as long.

.signature
    in u8 macroblocks[macroblock_count, macroblock.BYTES + 128 * (6 + 2 * is_422)]  # row by row, each as its record and then its blocks
    u32 macroblock_count
    u32 macroblocks_across
    u32 luma_bytes                          # of a frame
    u32 reference_fields(4)                 # where they start: top and bottom of the frame before, and of the one after
    u32 target                              # where the picture starts in its frame
    u32 rgb_target = 0                      # the same in a frame of RGB pixels, or 0 for none
    u32 is_field
    u32 is_progressive
    u32 is_mpeg1
    u32 is_422                              # chroma has as many rows as luma; otherwise half as many
    u32 dc_multiplier
    i32 chroma_weights(4) = 0               # Cr's part in red, Cb's and Cr's in green, and Cb's in blue, / 32768
    u16 weights(128)                        # of luma, then of chroma: the non-intra matrix in the low bytes, intra above
.endsignature

# A macroblock's quantised blocks have 64 words each, row by row. Four are of luma, and Cb and Cr follow once or twice.
# A prediction's halves are the even and the odd lines in a frame picture, and the upper and lower ones in a field.
.record macroblock                          # the mean of up to two predictions, plus a residual
    i16 vectors(8)                          # by prediction and half: x and y, in half samples
    i16 source_fields(4)                    # by prediction and half: which of the reference fields
    i16 uses_prediction(2)
    i16 predicts_fields                     # in a frame picture; otherwise the first half stands for the whole
    i16 has_field_dct
    i16 quantiser
    i16 is_intra
    i16 padding(2)                          # to whole beats of the bus
.endrecord
