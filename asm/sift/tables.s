# The two contents of the look-up tables.

.data

# While the pyramid is built: 131072 / the middle of each cell of 32.
RECIPROCAL_SHIFT = 5
RECIPROCALS = 32768 >> RECIPROCAL_SHIFT
reciprocal_table:
    .for cell, 0, RECIPROCALS
        .half min(65535, round(131072 / (cell + 0.5)))
    .endfor

# From then on: a Gaussian that ends with a zero, sigma by scale, and a quadrant of the sine.
STEPS_PER_DEVIATION = 128
BELL_END = 3 * STEPS_PER_DEVIATION + 1
SIGMA_ENTRIES = BELL_END + 1
SINE_ENTRIES = SIGMA_ENTRIES + MAX_SCALE + 1
SINE_STEPS = 256
POINT_ENTRIES = SINE_ENTRIES + SINE_STEPS + 1
point_table:
    .for steps, 0, BELL_END
        .half round(65535 * exp(-pow(steps / STEPS_PER_DEVIATION, 2) / 2))
    .endfor
    .half 0
    .for scale, 0, MAX_SCALE + 1
        .half round(4096 * sigma_of(scale))
    .endfor
    .for steps, 0, SINE_STEPS + 1
        .half round(32767 * sin(steps * PI / (2 * SINE_STEPS)))
    .endfor

.assert max(RECIPROCALS, POINT_ENTRIES) <= TABLE_WORDS, "SIFT needs look-up tables of 1024 words"
