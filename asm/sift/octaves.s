# Walks the octaves strip by strip.
# Out: the gradient maps; $v0 candidates, in first_list if they fit.

.include "ring.inc"

MIN_OCTAVE_SIDE = 12

.data
.align 4
pyramid_link:       .word 0
octave_width:       .word 0
octave_maps:        .word 0                 # address of the octave's first map
map_bytes:          .word 0                 # from one of its maps to the next
earlier_map_rows:   .word 0
source_kind:        .word 0                 # see source.s
source_address:     .word 0
source_stride:      .word 0
source_height:      .word 0
.text

.routine build_pyramid
    width = $t0

    stage pyramid
    sw $ra, pyramid_link
    la $a0, reciprocal_table
    jal load_table
    li $a1, RECIPROCALS
    li candidate_count, 0
    lw extremum_threshold, candidate_threshold
    addiu $t0, extremum_threshold, 1
    li $t1, 32768
    divu $t1, $t0
    mflo $t0
    li $t1, 65536 + 1
    addu $t0, $t0, $t1
    sw $t0, nudge_factor
    li octave_slots, 0
    sw $zero, earlier_map_rows
    lw $t1, maps_address
    lw $t2, image_address
    lw $t3, image_stride
    lw width, image_width
    lw height, image_height
    lw $t4, doubling
    sw $t1, octave_maps
    sw $t2, source_address
    sw $t3, source_stride
    sw height, source_height
    beqz $t4, octave
    la $t1, plain_image
    sll width, width, 1
    addiu width, width, -1
    sll height, height, 1
    addiu height, height, -1
    la $t1, doubled_image

octave:
    sw $t1, source_kind
    sw width, octave_width
    sltiu $t1, width, MIN_OCTAVE_SIDE
    sltiu $t2, height, MIN_OCTAVE_SIDE
    or $t1, $t1, $t2
    bnez $t1, done
    srl $t1, height, 1
    addiu $t1, $t1, MAP_SPARE_ROWS
    lw $t2, map_pitch
    multu $t1, $t2
    mflo $t1
    sw $t1, map_bytes
    sw $zero, owned_end

strip:
    call plan_strip
    call walk_strip
    lw $t1, owned_end
    lw width, octave_width
    bne $t1, width, strip
    nop

    # The last map is the next octave's source.
    lw $t1, map_bytes
    lw $t2, octave_maps
    lw $t3, map_pitch
    sll $t4, $t1, log2(MAPS)
    addu $t2, $t2, $t4
    sw $t2, octave_maps
    subu $t2, $t2, $t1
    sll $t4, $t3, log2(gradient_lag(SCALES) / 2)
    addu $t2, $t2, $t4
    sw $t2, source_address
    sw $t3, source_stride

    lw $t1, earlier_map_rows
    srl $t2, height, 1
    addiu $t2, $t2, MAP_SPARE_ROWS
    addu $t1, $t1, $t2
    sw $t1, earlier_map_rows
    addiu width, width, 1
    srl width, width, 1
    addiu height, height, 1
    srl height, height, 1
    sw height, source_height
    addiu octave_slots, octave_slots, 32
    b octave
    la $t1, halved_level

done:
    move $v0, candidate_count
    lw $ra, pyramid_link
    return_from $ra
.endroutine
