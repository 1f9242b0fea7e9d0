# SIFT as a program of its own: one frame for each run.

.include "sift.s"

.procedure main
    call $zero, find_features()
.endprocedure
