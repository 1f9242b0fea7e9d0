# The pyramid's routines.

.include "lib/scalar.inc"
.include "lib/table.s"
.include "candidate.inc"
.include "tables.s"

RECORD_SHIFT = log2(RECORD_BYTES)

.include "octaves.s"
.include "strip.s"
.include "source.s"
.include "doubling.s"
.include "pyramid.s"
.include "extrema.s"
.include "candidates.s"
.include "gradients.s"
