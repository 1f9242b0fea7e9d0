# Decodes one picture from its parsed macroblocks, a batch of one for each PE at a time. docs/use/mpeg2.md has the steps.

.include "layout.inc"

.macro await_transfers
    stage transfers
    call open_stage
    dmawait 0
.endmacro

# Transfers take longer than the arithmetic, so they run beside it: the last batch's samples leave, this one's sources
# arrive, and then the next one's records.
.procedure main
    .scalar first
    set first, 0
    call fetch_records(first)
    await_transfers
    do
        stage dequantise
        call dequantise
        stage inverse_dct
        call transform_columns

        await_transfers
        if lw(is_422)
            call fetch_luma_sources(first)
        else
            call fetch_all_sources(first)
        end
        stage inverse_dct
        call transform_rows
        .for n, 0, MOTION_WORDS
            vmov [motion + n], [record + n]
        .endfor

        await_transfers
        if lw(is_422)                       # its chroma has room only when the luma's sources are used up
            stage compensate
            call compensate(LUMA)
            call fetch_chroma_sources(first)
            await_transfers
        end
        call fetch_records(first + PES)
        stage compensate
        call compensate(LUMA + CHROMA - LUMA * lw(is_422))
        if lw(rgb_target)
            stage colour
            call convert_colours
        end

        await_transfers
        call store_samples(first)
        set first, first + PES
    until first >= lw(macroblock_count)
.endprocedure

# A stage starts with its first array instruction. The call keeps this one ahead of the wait that is to be counted.
.procedure open_stage
    vmov acc, 0
.endprocedure

.include "transfers.s"
.include "dequantise.s"
.include "inverse_dct.s"
.include "compensate.s"
.include "colour.s"
