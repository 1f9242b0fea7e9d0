// The decode and issue stages of the CU. All waiting happens here: a word that leaves for the
// execute stage runs to the end of the pipeline without a pause.
module tw_cu_issue
  import tw_cu_pkg::*;
(
    input logic clk_i,
    input logic run_i,

    // From the fetch unit. A word stays until ready_o takes it.
    input  logic     valid_i,
    input  fetched_t word_i,
    output logic     ready_o,
    input  logic     flush_i,  // drops every word here but a delay slot
    output logic     empty_o,  // no word is in the issue stage
    input  logic     missing_i,

    // The execute stage's registers. The program counter holds through bubbles.
    output issued_t        word_o,
    output logic    [31:0] a_o,
    output logic    [31:0] b_o,

    // The words ahead, for the bypasses and the register file: see tw_cu_operand
    input logic    [Bypasses-1:0][31:0] results_i,
    input writer_t                      memory_writer_i,
    input logic                         write_i,          // from the align stage
    input logic    [         4:0]       write_register_i,

    // What a word that is in the issue stage in the next cycle may have to wait for
    input logic hi_lo_busy_i,
    input logic array_room_i,
    input logic transfer_room_i,
    input logic result_arrives_i,  // a pulse for each result
    input logic transfer_ends_i,   // a pulse for each transfer
    input logic nothing_owed_i,    // no result is, to the words past the execute stage

    // For the counters: why the word of the cycle before was held
    output cu_wait_t wait_o
);

  // Decode stage

  scalar_op_t decoded;
  immediates_t immediates;
  logic reads_rs, reads_rt, uses_hi_lo, waits, accept, after_branch_q;

  tw_cu_decoder u_decoder (
      .instruction_i(word_i.front.scalar),
      .op_o         (decoded),
      .reads_rs_o   (reads_rs),
      .reads_rt_o   (reads_rt),
      .immediates_o (immediates),
      .uses_hi_lo_o (uses_hi_lo),
      .waits_o      (waits)
  );

  logic valid_q, delay_slot_q, uses_hi_lo_q, waits_q, queues_q;
  asks_e asks_q;
  early_faults_t faults_q;
  scalar_op_t op_q;
  immediates_t immediates_q;
  pc_t pc_q;

  logic live, stall, issue, send_ahead, starves;

  assign accept = valid_i && !flush_i && !word_o.op.effects.loops;

  always_ff @(posedge clk_i) begin
    if (ready_o) begin
      op_q <= decoded;
      immediates_q <= immediates;
      pc_q <= word_i.pc;
      delay_slot_q <= after_branch_q;
      uses_hi_lo_q <= uses_hi_lo;
      waits_q <= waits;
      queues_q <= word_i.front.queues;
      asks_q <= word_i.front.asks;
      faults_q.illegal <= word_i.front.illegal || ((word_i.in_loop || after_branch_q) &&
          (decoded.effects.branches || decoded.effects.loops || decoded.effects.halts));
      faults_q.outside <= word_i.outside;
      faults_q.wild <= word_i.wild;
      {faults_q.coded, faults_q.starved} <= '0;
    end else begin
      if (send_ahead) {queues_q, asks_q} <= '0;
      if (starves) faults_q.starved <= 1'b1;
    end

    valid_q <= run_i && (ready_o ? accept : live);
    if (!run_i || flush_i) after_branch_q <= 1'b0;
    else if (ready_o && valid_i) after_branch_q <= decoded.effects.branches;
  end

  // Operands

  writer_t [Bypasses-1:0] writers;
  writer_t issue_writer;
  logic [31:0] a_immediate, b_immediate;
  logic a_waiting, b_waiting;

  always_comb begin
    issue_writer = writer_of(op_q);
    issue_writer.writes &= valid_q;
  end
  assign writers = {memory_writer_i, writer_of(word_o.op), issue_writer};

  assign a_immediate = immediates_q.a_shift_amount ? 32'(op_q.fields[10:6]) : '0;
  assign b_immediate = {
    (immediates_q.b_high ? op_q.fields[15:0] : '0) | {16{immediates_q.b_extend && op_q.fields[15]}},
    immediates_q.b_low ? op_q.fields[15:0] : 16'd0
  };

  tw_cu_operand u_a (
      .clk_i,
      .advance_i  (ready_o),
      .reads_i    (reads_rs),
      .register_i (word_i.front.scalar[25:21]),
      .writers_i  (writers),
      .immediate_i(a_immediate),
      .results_i,
      .waiting_o  (a_waiting),
      .value_o    (a_o),
      .write_i,
      .write_register_i
  );

  tw_cu_operand u_b (
      .clk_i,
      .advance_i  (ready_o),
      .reads_i    (reads_rt),
      .register_i (word_i.front.scalar[20:16]),
      .writers_i  (writers),
      .immediate_i(b_immediate),
      .results_i,
      .waiting_o  (b_waiting),
      .value_o    (b_o),
      .write_i,
      .write_register_i
  );

  // Results that have arrived, and transfers that have not ended

  logic [5:0] results;
  logic [10:0] pending;

  tw_level #(
      .Bits(6)
  ) u_results (
      .clk_i,
      .clear_i(!run_i),
      .early_i(result_arrives_i),
      .late_i (issue && op_q.effects.pops),
      .level_o(results)
  );

  tw_level #(
      .Bits     (11),
      .LateRises(1'b1)
  ) u_transfers (
      .clk_i,
      .clear_i(!run_i),
      .early_i(transfer_ends_i),
      .late_i (issue && op_q.effects.transfers),
      .level_o(pending)
  );

  // Why the word in the issue stage waits. The decision to stall reaches over a hundred registers, so
  // each reason is worked out a cycle ahead: for the decoded word, which comes after the one that
  // issues now, or again for the word that is held.

  logic wait_decoded_q, wait_held_q, wait_queue_q, wait_unit_q, wait_result_q, wait_transfer;

  always_ff @(posedge clk_i) begin
    // A dmawait. These comparisons end late, so each has its own register.
    wait_decoded_q <= ready_o && waits &&
        {pending, valid_q && op_q.effects.transfers} > {1'b0, word_i.front.scalar[15:6], 1'b0};
    wait_held_q <= !ready_o && waits_q && pending > {1'b0, op_q.fields[15:6]};

    if (ready_o) begin
      wait_queue_q <= (decoded.effects.transfers || decoded.effects.sets_transfer) && !transfer_room_i;
      wait_unit_q <= (word_i.front.queues && !array_room_i) || (uses_hi_lo &&
          (hi_lo_busy_i || (live && (op_q.effects.multiplies || op_q.effects.divides))));
      wait_result_q <= decoded.effects.pops && !result_arrives_i &&
          results == 6'(live && op_q.effects.pops);
    end else begin
      wait_queue_q <= (op_q.effects.transfers || op_q.effects.sets_transfer) && !transfer_room_i;
      wait_unit_q <= (queues_q && !array_room_i) || (uses_hi_lo_q && hi_lo_busy_i);
      wait_result_q <= wait_result_q && !result_arrives_i && !starves;
    end
  end

  // Issue stage

  // A branch may lead below the first word, or beyond the last.
  typedef logic [$bits(pc_t):0] reach_t;

  assign wait_transfer = wait_decoded_q || wait_held_q || wait_queue_q;
  assign stall = a_waiting || b_waiting || wait_transfer || wait_result_q || wait_unit_q;

  assign live = valid_q && run_i && (delay_slot_q || !flush_i) && !word_o.op.effects.loops;
  assign empty_o = !valid_q;
  assign ready_o = !valid_q || !stall;
  assign issue = live && !stall;

  // A word's array half goes first, and may ask for the very result that its pop waits for.
  assign send_ahead = live && wait_result_q && queues_q && array_room_i;
  assign starves = wait_result_q && !queues_q && nothing_owed_i && word_o.asks == ASKS_NOTHING;

  always_ff @(posedge clk_i) begin
    word_o.retires <= issue;
    word_o.queues <= (issue || send_ahead) && queues_q;
    word_o.asks <= issue || send_ahead ? asks_q : ASKS_NOTHING;
    word_o.faults <= issue || send_ahead ? faults_q : '0;
    word_o.faults.coded <= issue && op_q.effects.halts && op_q.fields[HasCodeBit];
    word_o.op <= op_q;
    if (!issue) word_o.op.effects <= '0;
    if (!run_i) word_o.pc <= '0;
    else if (live) word_o.pc <= pc_q;
    word_o.target <= op_q.absolute ? target_t'(op_q.fields) :
        target_t'(signed'(reach_t'(pc_q) + reach_t'(signed'(op_q.fields[15:0])) + reach_t'(1)));

    wait_o.transfer <= valid_q && wait_transfer;
    wait_o.result <= valid_q && wait_result_q;
    wait_o.page <= !valid_q && missing_i;
  end

`ifndef SYNTHESIS
  assert property (@(posedge clk_i) run_i && transfer_ends_i |-> pending != '0)
  else $error("a transfer ended that was never queued");
  assert property (@(posedge clk_i) run_i && issue && op_q.effects.pops |-> results != '0 || faults_q.starved)
  else $error("a pop issued before its result arrived");
`endif

endmodule
