# From a frame to an object's place in it. docs/find.md describes the method, and sw/programs/find/golden has the same
# steps in C++. A stage that rules the object out ends the run there.
#
# SIFT leaves a quarter of control memory, so only the search's loop is unrolled.

.include "interface.inc"                    # first, so that both jobs have one address at every side
.link sift, "sift/sift.s"

.include "search.s"
.include "distinct.s"
.include "ransac.s"
.include "refit.s"
.include "outline.s"

.procedure main
    .scalar count
    call count, sift.find_features()
    sw lw(sift.status), status
    sw lw(sift.needed), needed
    sw count, features
    for.plain field, matches, model, 4
        sw $zero, 0(field)
    end
    if count == 0 or lw(object_count) == 0
        halt
    end
    call make_probes
    call match_object
    call best_hypothesis(choose_distinct())
    call refit
    call place_corners
    call check_outline
    sw 1, found
.endprocedure
