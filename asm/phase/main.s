# The phase of fringes, from frames whose shifts may be unknown. docs/use/phase.md describes the method, and
# sw/programs/phase/golden has the same steps in files of the same names.

.include "interface.inc"
.include "pixels.s"
.include "shifts.s"
.include "search.s"

.procedure main
    stage mask
    call prepare_array
    call clear_bytes(findings, findings.BYTES)
    call copy_shifts(shifts, starting_shifts)
    sw NO_FRINGES, status
    if not measure_ranges()
        return
    end
    if lw(are_given)
        sw check_shifts(), status
    else
        sw find_shifts(), status
    end
    if lw(status) != GOOD
        return
    end

    if lw(are_given)
        call copy_shifts(shifts, starting_shifts)
    elif y_at(shifts + VECTOR_BYTES) < 0
        for.plain frame, 0, lw(frame_count)
            shift = shifts + VECTOR_BYTES * frame
            sw negated(y_at(shift)), shift + 4
        end
    end
    if weigh_frames()
        stage phase
        call walk_tiles(WRITE_PHASES, 1)
    else
        sw TOO_FEW_SHIFTS, status
    end
.endprocedure
