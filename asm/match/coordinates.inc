# The coordinates of a sketch, from the one that varies most in the project's sample pictures. The first 32 hold about 74%
# of the squared distance between two descriptors there, and all 40 hold 80%.
#
# A wave's digits are its channel, its order down, and its order across. Where two waves go together, as those of a smooth
# edge do, a coordinate is their principal axis: the first wave, turned so many degrees towards the second. No wave stands
# twice, so the coordinates are orthonormal.

.macro all_coordinates
    #      number  first  second degrees  byte of zero
    coordinate  0, 0x101,     0,   0, 128
    coordinate  1, 0x100,     0,   0,  64
    coordinate  2, 0x103, 0x503,  12, 128
    coordinate  3, 0x210,     0,   0, 128
    coordinate  4, 0x300,     0,   0,  64
    coordinate  5, 0x200,     0,   0, 128
    coordinate  6, 0x102, 0x502,  13, 160
    coordinate  7, 0x201, 0x110, -40, 128
    coordinate  8, 0x301, 0x701,  13, 128
    coordinate  9, 0x410, 0x610,  19, 128
    coordinate 10, 0x400, 0x620,   9, 128
    coordinate 11, 0x310, 0x130,   9, 128
    coordinate 12, 0x211, 0x120, -24, 128
    coordinate 13, 0x001,     0,   0, 128
    coordinate 14, 0x220,     0,   0, 128
    coordinate 15, 0x111, 0x202, -31, 128
    coordinate 16, 0x401, 0x601, -10, 128
    coordinate 17, 0x230, 0x430,  22, 128
    coordinate 18, 0x500, 0x702,  -9,  96
    coordinate 19, 0x112, 0x203, -16, 128
    coordinate 20, 0x212, 0x121, -35, 128
    coordinate 21, 0x700, 0x000, -43, 255
    coordinate 22, 0x411, 0x413, -13, 128
    coordinate 23, 0x221, 0x330, -12, 128
    coordinate 24, 0x010, 0x030,  12, 128
    coordinate 25, 0x302,     0,   0, 128
    coordinate 26, 0x320, 0x520,  16, 128
    coordinate 27, 0x501,     0,   0, 128
    coordinate 28, 0x420, 0x600,  37, 128
    coordinate 29, 0x002,     0,   0, 128
    coordinate 30, 0x311,     0,   0, 128
    coordinate 31, 0x123, 0x232, -36, 128
    coordinate 32, 0x231, 0x122, -37, 128
    coordinate 33, 0x113, 0x222, -20, 128
    coordinate 34, 0x510, 0x312, -29, 128
    coordinate 35, 0x402,     0,   0, 128
    coordinate 36, 0x011,     0,   0, 128
    coordinate 37, 0x020,     0,   0, 128
    coordinate 38, 0x412,     0,   0, 128
    coordinate 39, 0x303,     0,   0, 128
.endmacro
