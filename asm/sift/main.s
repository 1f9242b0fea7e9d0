# SIFT, from an 8-bit image in external memory to feature records. docs/sift.md describes the stages and their numbers,
# and sw/programs/sift/golden has the same steps in C++.

.include "lib/scalar.inc"
.include "interface.inc"

.routine main
    count = $v0                             # of the records that the last stage has left

    call build_pyramid                      # -> candidates in first_list
    call check_list
    call refine_candidates                  # -> points, in place
    call sort_points                        # -> second_list, by scale
    call apply_mask
    call keep_strongest
    lw $t0, upright
    bnez $t0, oriented
    nop
    call orient_points                      # -> features without descriptors in first_list
    call check_list
    call keep_strongest
oriented:

    sw count, summary_needed
    lw $t0, results_capacity
    sltu $t1, $t0, count
    beqz $t1, describe
    li $t1, STATUS_COMPLETE
    move count, $t0
    li $t1, STATUS_RESULTS_FULL
describe:
    sw $t1, summary_status
    sw count, summary_count
    call describe_features                  # -> results

finish:
    one_row_in_one_pe
    li $t0, SUMMARY_BYTES / 2
    dmaset LENGTH, $t0
    lw $t0, results_address
    la $t1, summary
    dmastore.c $t0, $t1
    halt

# Ends the run if a stage has had more records than its list holds.
check_list:
    lw $t0, list_capacity
    sltu $t0, $t0, count
    bnez $t0, lists_full
    li $t0, STATUS_LISTS_FULL
    return_from $ra
lists_full:
    sw $t0, summary_status
    sw count, summary_needed
    b finish
    sw $zero, summary_count
.endroutine

.include "stages.s"
