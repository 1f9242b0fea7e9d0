# What the look-up tables hold once the pyramid is built: a Gaussian that ends with a zero, a quadrant of the sine, and
# sigma by scale. The first stage that needs each writes it.

.include "lib/tables.s"

.data
.align 2
STEPS_PER_DEVIATION = 128
BELL_END = 3 * STEPS_PER_DEVIATION + 1
SINE_ENTRIES = BELL_END + 1
SINE_STEPS = 256
SIGMA_ENTRIES = SINE_ENTRIES + SINE_STEPS + 1
POINT_ENTRIES = SIGMA_ENTRIES + MAX_SCALE + 1
point_table:
    .for steps, 0, BELL_END
        .half round(65535 * exp(-pow(steps / STEPS_PER_DEVIATION, 2) / 2))
    .endfor
    .half 0
    .for steps, 0, SINE_STEPS + 1
        .half round(32767 * sin(steps * PI / (2 * SINE_STEPS)))
    .endfor
    .for scale, 0, MAX_SCALE + 1
        .half round(4096 * sigma_of(scale))
    .endfor
.text

.assert POINT_ENTRIES <= OCTAVE_ENTRIES, "SIFT needs look-up tables of 1024 words"

.macro write_point_table entry, after
    call write_tables(entry, point_table + 2 * entry, after - entry)
.endmacro
