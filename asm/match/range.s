# Which descriptors a pruned search must measure. Say that `best` and `second` are a query's lowest squared distances so far,
# and r is the square of the ratio. Once none is left whose bound is in the range marked =, the ratio test has the outcome
# of a plain search, and so has a nearest that passes it:
#
#                 0                  best                best / r    second
#     a match     |===================+=====================|----------+---->
#                  It would be the new best, or spoil the match.  It cannot matter.
#
#                 0       r best     best      second
#     no match    |==========|--------+----------+-------------------------->
#                  It would   It could be the nearest, but would fail the
#                  match.     test against the present best.
#
# Without a match, the range goes on towards `best` as far as a `reach`, within which the nearest is then exact too. In any
# block of the set but the last it must go all the way, since a later one may bring a match that these would spoil.
#
# The range is that of the latest `best`. If the reach is short, a new match can lengthen it.

.include "queries.s"

LEAST_RATIO = 5                             # whose square's inverse fits a factor

.data
.align 4
over_ratio: .space 4                        # 256 / r
times_ratio: .space 4                       # 65536 r
.text

.macro prepare_ranges
    sw 256 * 10000 // (lw(ratio) * lw(ratio)) + 1, over_ratio
    sw 65536 * lw(ratio) * lw(ratio) // 10000 + 1, times_ratio
.endmacro

# Gives the end of the range, and of one with the whole reach. They count in `unit`s, as `reach` does, and are rounded up.
.macro find_range range, whole_range, at, unit, reach
    .vector exact(2), second(2), best, spoiling, matching, near
    test_ratio exact, second, at
    vmul acc, 1, 65536
    vmac.u acc, exact(0), 65536 / unit
    vmcc.s best, exact(1), 65536 / unit
    vmul acc, 1, 256
    vmac.m.s spoiling, best, lw(over_ratio)
    vmul acc, 1, 65536
    vmac.h.s matching, best, lw(times_ratio)
    vmin near, best, reach
    vmax matching, matching, near
    vsel.lt range, spoiling, matching
    vsel.lt whole_range, spoiling, best
.endmacro
