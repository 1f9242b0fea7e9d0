# The stages after the pyramid take their records a batch at a time, one in each PE.

.include "lib/read_out.s"

# Local memory that all of them share.
RECORD = 0                                  # the record in work
OUTPUT = RECORD + RECORD_WORDS
OUTPUT_WORDS = FEATURE_WORDS
NEXT_RECORD = OUTPUT + RECORD_WORDS         # in the stages that put out one record at most
WORKSPACE = OUTPUT + OUTPUT_WORDS

batch_size = $k0
list_cursor = $s6
records_left = $s7

.data
.align 4
appended_count:     .word 0
current_list:       .word 0
.text

.macro request_batch cursor, records
    at_most $t1, records, PES
    one_record_per_pe $t1, RECORD_WORDS, RECORD_BYTES
    li $t1, NEXT_RECORD
    dmaload cursor, $t1
.endmacro

# Starts on the $v0 records of current_list, and waits for the first batch.
.routine open_list
    lw list_cursor, current_list
    move records_left, $v0
    request_batch list_cursor, records_left
    jr $ra
    dmawait 0
.endroutine

# Moves the batch that has arrived to RECORD, and queues the one after. Leaves the transfer registers ready to store it.
.routine take_batch
    .for word, 0, RECORD_WORDS
        vmov [RECORD + word], [NEXT_RECORD + word]
    .endfor
    at_most batch_size, records_left, PES
    subu $t0, records_left, batch_size
    addiu $t2, list_cursor, PES * RECORD_BYTES
    request_batch $t2, $t0
    jr $ra
    dmaset ROWS, batch_size
.endroutine

.macro next_batch batch
    subu records_left, records_left, batch_size
    bnez records_left, batch
    addiu list_cursor, list_cursor, PES * RECORD_BYTES
.endmacro

# Queues whole records from local address $a0 to the end of current_list, or only counts them if it is full.
# In: read_out_value, the words that each PE of the batch has. Changes $a0, $a1 and $t0..$t5.
.routine append_records
    cursor = $t0
    words = $t1
    vcmp id, batch_size                     || move $a1, $ra
    vmov.ge read_out_value, 0
    call read_out
    vmov sum, read_out_value                || lw cursor, appended_count
    lw $t3, list_capacity
    pop $t2
    srl $t2, $t2, log2(RECORD_WORDS)
    addu $t2, $t2, cursor
    sltu $t3, $t3, $t2
    bnez $t3, done
    sw $t2, appended_count

    lw $t2, current_list
    sll cursor, cursor, RECORD_SHIFT
    addu cursor, cursor, $t2
    one_row_in_one_pe
    la $t2, pe_values
    lhu words, 0($t2)
    lui $t3, 1
    loop batch_size, done
    dmaset LENGTH, words
    sll $t4, words, 1
    lhu words, 2($t2)
    dmastore cursor, $a0
    addu cursor, cursor, $t4
    addu $a0, $a0, $t3
    addiu $t2, $t2, 2
done:
    return_from $a1
.endroutine

# A point's nearest gradient sample along one axis.
.macro nearest_sample result, pixel, offset
    vmul.r.h acc, pixel, 32768
    vmac.h result, offset, 2
.endmacro
