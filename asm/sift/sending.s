# Sends the candidates' records from their PEs to the end of first_list.
#
# The adder trees tell which PEs have one, and the control unit then takes 16 cycles for each. So a step leaves most of
# them `waiting`, for scalar slots that are idle in the next step.

.include "lib/transfers.inc"
.include "candidate.inc"

.data
.align 4
candidate_count:    .word 0
.text

# A parcel is the candidates of one round in 64 PEs. It opens with a sum for each group of 16, which also takes in the
# groups before it. Two groups give a mask for 32 PEs.
PARCEL_PES = 64
PARCELS = ceil(PES / PARCEL_PES)
GROUPS = 4
UNSENT = GROUPS
CURSOR = GROUPS + 1                         # the address of the record before them
PARCEL = GROUPS + 2
.scalar waiting(PARCEL)

# The top 5 bits of a power of two times DE_BRUIJN differ for every power, and they name the PE that has that bit.
DE_BRUIJN = 0x077cb531
.vector pe_group, pe_bit

.macro prepare_sending
    .vector in_word, word
    vsrl word, id, 5
    vand in_word, id, 31
    vadd pe_group, word, word
    vmov pe_bit, 0
    for.plain bit, 0, 32
        vcmp in_word, (DE_BRUIJN << bit) >> 27 & 31
        vmov.eq pe_bit, 1 << (bit & 15)
        vadd.eq pe_group, pe_group, bit >> 4
    end
.endmacro

# A PE has a candidate if it has G or L, and `bit` is its pe_bit rather than 0. The first PEs' parcel comes last.
.macro ask_for_parcels bit
    .for n, 1, PARCELS + 1
        .if PARCELS > 1
            .vector group, own_bit
            vsub group, pe_group, n % PARCELS * GROUPS
            vslt.u.mul own_bit, group, GROUPS, bit
        .else
            group = pe_group
            own_bit = bit
        .endif
        vmin.u.ne sum, own_bit, 1
        .for last, 0, GROUPS
            vslt.u.mul.ne sum, group, last + 1, own_bit
        .endfor
    .endfor
.endmacro

.macro receive_parcel parcel
    before = lw(candidate_count)
    set parcel(CURSOR), lw(first_list) + ((before - 1) << log2(2 * RECORD_WORDS))
    pop parcel(UNSENT)
    .for group, 0, GROUPS
        pop parcel(group)
    .endfor
    sw before + parcel(UNSENT), candidate_count
.endmacro

# Gives the first PEs' parcel, and sends the others of a large array. `record` is a local address.
.macro receive_parcels parcel, record
    .for n, 1, PARCELS
        receive_parcel parcel
        send_parcel parcel, in_pe(n * PARCEL_PES, 0) + record
    .endfor
    receive_parcel parcel
.endmacro

# Of the parcel that is open: the PEs that are left of 32, those of the next 32, and the record of the first of the 32.
.scalar senders, next_senders, first_sender, de_bruijn

.macro open_parcel parcel, record
    set senders, parcel(0) | (parcel(1) - parcel(0)) << 16
    set next_senders, (parcel(2) - parcel(1)) | (parcel(3) - parcel(2)) << 16
    set first_sender, record
.endmacro

# Once the list is too long, candidates are only counted.
.macro shape_records has_any
    dmaset LENGTH, CANDIDATE_WORDS
    dmaset ROWS, has_any > (lw(list_capacity) < lw(candidate_count))
    dmaset RUN, 0
    set de_bruijn, DE_BRUIJN
.endmacro

.macro send_record parcel
    .scalar is_spent, pe
    sltiu is_spent, senders, 1
    set senders, senders | next_senders & -is_spent
    set first_sender, first_sender + is_spent * in_pe(32, 0)
    lowest = senders & -senders
    srl pe, lowest * de_bruijn, 27
    set senders, senders ^ lowest
    set parcel(CURSOR), parcel(CURSOR) + 2 * RECORD_WORDS
    dmastore parcel(CURSOR), first_sender + (pe << 16)
.endmacro

# It has no branch, so it can share words with the array. Once all are sent, its transfer is empty.
.macro send_any_record parcel
    shape_records parcel(UNSENT) > 0
    send_record parcel
    set parcel(UNSENT), parcel(UNSENT) - 1
.endmacro

.macro send_other_records parcel
    shape_records 1
    repeat.plain parcel(UNSENT), 1
        send_record parcel
    end
.endmacro

.procedure send_records(scalar parcel(PARCEL), record)
    open_parcel parcel, record
    send_other_records parcel
.endprocedure

.macro send_parcel parcel, record
    if parcel(UNSENT)
        call send_records(parcel, record)
    end
.endmacro
