# SIFT, from an 8-bit image in external memory to feature records. docs/use/sift.md describes the stages and their
# numbers, and sw/programs/sift/golden has the same steps in C++.
#
# A larger program links this file, fills in the job and calls find_features.

.include "interface.inc"
.include "octaves.s"
.include "tables.s"
.include "refine.s"
.include "sort.s"
.include "mask.s"
.include "select.s"
.include "orientation.s"
.include "descriptor.s"

.procedure write_summary(scalar status, count, needed)
    sw RECORD_VERSION, summary + 2 * summary.version
    sw status, summary + 2 * summary.status
    sw count, summary + 2 * summary.count
    sw needed, summary + 2 * summary.needed
    single_row summary.WORDS
    dmastore.c lw(results_address), summary
    dmawait 0
.endprocedure

.macro return_unless_listed count
    if count > lw(list_capacity)
        call write_summary(STATUS_LISTS_FULL, 0, count)
        set count, 0
        return
    end
.endmacro

# Leaves a summary and `count` features at results_address. Uses all of local memory and of the look-up tables.
.procedure find_features -> scalar count
    .scalar list
    call count, build_pyramid()
    return_unless_listed count
    call refine_candidates(lw(first_list), count)
    set list, lw(second_list)
    call count, sort_points(lw(first_list), count, list)
    if lw(mask_stride) != 0
        call count, apply_mask(list, count)
    end
    call count, keep_strongest(list, count)
    if lw(upright) == 0
        call count, orient_points(list, count, lw(first_list))
        return_unless_listed count
        set list, lw(first_list)
        call count, keep_strongest(list, count)
    end

    .scalar needed
    set needed, count
    set count, min(needed, lw(results_capacity))
    call describe_features(list, count, lw(results_address) + summary.BYTES)
    call write_summary(STATUS_RESULTS_FULL * (count < needed), count, needed)
.endprocedure
