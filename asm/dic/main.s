# Digital image correlation: whole-pixel searches, and fits of an affine warp by inverse-compositional Gauss-Newton.
# docs/use/dic.md describes it, and sw/programs/dic/golden has the same steps in C++.

.include "lib/transfers.inc"
.include "layout.inc"
.include "spline.s"
.include "search.s"
.include "reference.s"
.include "warp.s"
.include "step.s"

# A fit whose correlation is still below a half after this many steps is given up.
PATIENCE = 5
HOPELESS = 16384

.macro read_task record, bytes
    single_row bytes / 2
    dmaload.c lw(tasks), record
    sw lw(tasks) + bytes, tasks
    dmawait 0                               # also for the last result, so its record is free again
.endmacro

.macro write_result record, bytes
    single_row bytes / 2
    dmastore.c lw(results), record
    sw lw(results) + bytes, results
.endmacro

.macro take_subset half_address
    set half, lw(half_address)
    set side, 2 * half + 1
.endmacro

.procedure main
    set width, lw(image_width)
    stage spline
    if lw(target_is_new)
        call fit_spline()
    end

    stage search
    if lw(search_count)
        fill target_rows, 2 * TARGET_ROW_WORDS, 0
    end
    repeat lw(search_count)
        read_task this_search, search.BYTES
        take_subset in_search(search.half)
        call find_shift()
        write_result this_shift, shift.BYTES
    end

    stage prepare
    fill TOTALS, STRIP - TOTALS, 0
    repeat lw(fit_count)
        stage prepare
        read_task this_start, start.BYTES
        take_subset in_start(start.half)
        call refine()
        write_result this_fit, fit.BYTES
    end
.endprocedure

# From this_start to this_fit.
.procedure refine
    .scalar has_texture, is_in_view, has_stepped
    .for word, 0, fit.BYTES / 4
        sw word < PARAMETERS ? lw(in_start(start.warp) + 4 * word) : 0, this_fit + 4 * word
    .endfor
    call has_texture, prepare_reference()
    if not has_texture
        return
    end
    do
        stage iterate
        sw OUT_OF_VIEW, in_fit(fit.outcome)
        call is_in_view, warp_target()
        if not is_in_view
            return
        end
        sw UNSETTLED, in_fit(fit.outcome)
        call has_stepped, take_step()
        iterations = lw(in_fit(fit.iterations))
        if iterations >= PATIENCE and lw(in_fit(fit.correlation)) < HOPELESS
            return
        end
    until not has_stepped or lw(in_fit(fit.outcome)) == CONVERGED or iterations == lw(in_start(start.iteration_limit))
.endprocedure
