# Keeps the next chunk of every PE's window on its way, from one batch into the next.

.include "tables.s"
.include "window.inc"

# A batch's plan is what the control unit needs of its records: four words from point.address on.
PLAN_WORDS = 4
PLAN_BYTES = 2 * PLAN_WORDS
PLAN_SCALE = 2 * (point.scale - point.address)

.data
.align 4
# The chunk that was requested last.
coming_points:      .word 0                 # in its batch; 0 once all have been requested
coming_shape:       .word 0
coming_skip:        .word 0                 # 1 if all its windows are sparse, and the odd rows are passed over
coming_buffer:      .word 0
coming_end_row:     .word 0                 # the first beyond it, counted from the middle
coming_plan:        .word 0

shape_table:        .word 0
unopened_points:    .word 0
unopened_address:   .word 0
.text
.scratch plans, 2 * PES * PLAN_BYTES

.function other_plan(plan) = plan ^ (plans ^ (plans + PES * PLAN_BYTES))

# The one batch that is not full comes first, where the windows are smallest.
.function first_batch(points) = min(points, ((points - 1) & (PES - 1)) + 1)

.procedure request_plan
    record_in_each_pe first_batch(lw(unopened_points)), PLAN_WORDS, RECORD_BYTES
    dmaload.c lw(unopened_address) + 2 * point.address, other_plan(lw(coming_plan))
.endprocedure

.function shape_of(table, entry) = table + ((lhu(entry + PLAN_SCALE) - MIN_SCALE) >> CLASS_SHIFT) * lbu(table) + 1
.function top_row(radius, skip) = -(radius & ~skip)

# Requests the records of the next batch, whose plan has arrived, and the plan of the one after. The records come last,
# so that the chunk can follow them without a change of mode.
.procedure request_points
    points = first_batch(lw(unopened_points))
    sw points, coming_points
    if points == 0
        return
    end
    records = lw(unopened_address)
    sw lw(unopened_points) - points, unopened_points
    sw records + points * RECORD_BYTES, unopened_address

    plan = other_plan(lw(coming_plan))
    table = lw(shape_table)
    shape = shape_of(table, plan + (points - 1) * PLAN_BYTES)
    skip = lbu(shape_of(table, plan) + SHAPE_IS_SPARSE)
    sw plan, coming_plan
    sw shape, coming_shape
    sw skip, coming_skip
    sw top_row(lbu(shape + SHAPE_RADIUS), skip), coming_end_row
    call request_plan
    whole_records points, RECORD_WORDS
    dmaload records, lw(coming_buffer)
.endprocedure

# Readies the transfers of the next chunk, one for each of the coming_points. The last plan must have arrived.
.procedure plan_chunk -> scalar corner, entry, place, one_pe
    sw lw(coming_buffer) ^ (FIRST_BUFFER ^ (FIRST_BUFFER + BUFFER_WORDS)), coming_buffer
    if lw(coming_end_row) > lbu(lw(coming_shape) + SHAPE_RADIUS)
        call request_points
    end
    shape = lw(coming_shape)
    skip = lw(coming_skip)
    radius = lbu(shape + SHAPE_RADIUS)
    first_row = lw(coming_end_row)
    rows = min(lbu(shape + skip + SHAPE_CHUNK_ROWS), ((radius - first_row) >> skip) + 1)
    sw first_row + (rows << skip), coming_end_row

    width = 2 * radius + 1
    rectangle width, rows, lw(map_pitch) << skip
    deal 0, width, 0
    set corner, lw(maps_address) + (APRON_ROWS + first_row) * lw(map_pitch) - 2 * radius
    set entry, lw(coming_plan)
    set place, lw(coming_buffer) + RECORD_WORDS
    set one_pe, ONE_PE
.endprocedure

.macro request_for_next_pe request
    corner = request(0)
    entry = request(1)
    place = request(2)
    one_pe = request(3)
    dmaload corner + lw(entry), place
    set entry, entry + PLAN_BYTES
    set place, place + one_pe
.endmacro

.procedure request_chunk
    .scalar request(4)
    call request, plan_chunk()
    repeat lw(coming_points)
        request_for_next_pe request
    end
.endprocedure

# Waits for the first chunk of a list that is sorted by scale class. Meanwhile it writes these entries of the tables.
.procedure start_windows(scalar list, count, shapes, first_entry, after_entry)
    sw list, unopened_address
    sw count, unopened_points
    sw shapes, shape_table
    sw shapes + 1, coming_shape
    sw 0, coming_skip
    sw lbu(shapes + 1 + SHAPE_RADIUS) + 1, coming_end_row  # as after a window, so that an empty list asks for no rows
    sw FIRST_BUFFER, coming_buffer
    sw plans, coming_plan
    call request_plan
    dmawait 0
    call request_chunk
    write_point_table first_entry, after_entry
    dmawait 0
.endprocedure
