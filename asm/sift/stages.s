# Every routine of SIFT, apart from the main program.

.include "lib/arithmetic.s"
.include "lib/read_out.s"
.include "lib/table.s"
.include "tables.s"

.include "octaves.s"
.include "strip.s"
.include "source.s"
.include "doubling.s"
.include "pyramid.s"
.include "extrema.s"
.include "candidates.s"
.include "gradients.s"

.include "lists.s"
.include "refine.s"
.include "sort.s"
.include "window.s"
.include "window_fetch.s"
.include "orientation.s"
.include "select.s"
.include "descriptor.s"
