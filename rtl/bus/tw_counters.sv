// The counters of docs/integrate/host-interface.md. They are cleared in the sixteen cycles that start a run.
// Each later cycle of the run adds to `cycles`, to one stage, and to either `array_instructions` or
// one stall; they are up to date three cycles later. After a reset, every counter reads 0.
module tw_counters
  import tw_isa_pkg::*;
  import tw_cu_pkg::*;
  import tw_host_pkg::*;
(
    input logic clk_i,
    input logic rst_ni,

    // What to count
    input phase_e          phase_i,
    input logic      [3:0] age_i,
    input activity_t       activity_i,
    input cu_wait_t        wait_i,
    input logic            dma_idle_i,

    // For the watchdog
    output logic [31:0] cycles_o,

    // For the host
    input  logic        read_stage_i,
    input  logic [ 3:0] read_index_i,
    output logic [31:0] read_value_o   // two cycles later
);

  // A gap that the CU leaves shows in `activity_i` this much later than in `wait_i`.
  localparam int GapCycles = 9;

  activity_t activity_q;
  cu_wait_t [GapCycles:0] waits_q;
  counter_e kind;
  logic clear_q, count_q, counted_q;
  logic [3:0] clear_index_q;

  always_ff @(posedge clk_i) begin
    clear_q <= phase_i == PHASE_STARTING;
    clear_index_q <= age_i;
    count_q <= rst_ni && phase_i != PHASE_IDLE && phase_i != PHASE_STARTING;
    counted_q <= rst_ni && !clear_q && (counted_q || count_q);

    activity_q <= activity_i;
    // Clearing the array also clears its stage.
    if (phase_i == PHASE_CLEARING || phase_i == PHASE_LEAVING) activity_q.stage <= activity_q.stage;

    waits_q <= {waits_q[GapCycles-1:0], wait_i};
    if (phase_i != PHASE_RUNNING) begin
      waits_q[0] <= '{transfer: phase_i != PHASE_STARTING && !dma_idle_i, default: 1'b0};
    end
  end

  always_comb begin
    if (activity_q.issued) kind = COUNTER_ARRAY_INSTRUCTIONS;
    else if (activity_q.stall_register) kind = COUNTER_STALL_REGISTER;
    else if (activity_q.stall_memory) kind = COUNTER_STALL_MEMORY;
    else if (activity_q.stall_table) kind = COUNTER_STALL_TABLE;
    else if (waits_q[GapCycles].transfer) kind = COUNTER_STALL_TRANSFER;
    else if (waits_q[GapCycles].result) kind = COUNTER_STALL_RESULT;
    else if (waits_q[GapCycles].page) kind = COUNTER_STALL_PAGE;
    else kind = COUNTER_STALL_SCALAR;
  end

  logic [3:0] index_q;
  logic [31:0] kind_cycles, stage_cycles, words_q, multiplies_q, read_beats_q, write_beats_q;

  tw_counter_ram u_kinds (
      .clk_i,
      .count_i     (count_q),
      .clear_i     (clear_q),
      .index_i     (clear_q ? clear_index_q : kind),
      .read_index_i(index_q),
      .read_value_o(kind_cycles)
  );

  tw_counter_ram u_stages (
      .clk_i,
      .count_i     (count_q),
      .clear_i     (clear_q),
      .index_i     (clear_q ? clear_index_q : activity_q.stage),
      .read_index_i(index_q),
      .read_value_o(stage_cycles)
  );

  always_ff @(posedge clk_i) begin
    if (clear_q) begin
      {cycles_o, words_q, multiplies_q, read_beats_q, write_beats_q} <= '0;
    end else if (count_q) begin
      cycles_o <= cycles_o + 1'b1;
      if (activity_q.retired) words_q <= words_q + 1'b1;
      if (activity_q.multiplied) multiplies_q <= multiplies_q + 1'b1;
      if (activity_q.read_beat) read_beats_q <= read_beats_q + 1'b1;
      if (activity_q.write_beat) write_beats_q <= write_beats_q + 1'b1;
    end
  end

  always_ff @(posedge clk_i) begin
    index_q <= read_index_i;
    if (!counted_q) read_value_o <= '0;
    else if (read_stage_i) read_value_o <= stage_cycles;
    else begin
      case (index_q)
        COUNTER_CYCLES: read_value_o <= cycles_o;
        COUNTER_WORDS: read_value_o <= words_q;
        COUNTER_MULTIPLIES: read_value_o <= multiplies_q;
        COUNTER_READ_BEATS: read_value_o <= read_beats_q;
        COUNTER_WRITE_BEATS: read_value_o <= write_beats_q;
        default: read_value_o <= kind_cycles;
      endcase
    end
  end

endmodule
