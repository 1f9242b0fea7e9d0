# The matcher as a program of its own.

.include "match.s"

.procedure main
    call match_descriptors
.endprocedure
