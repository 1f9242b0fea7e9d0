// The CU's fetch, issue and retire stages against a plain program counter. Whatever the instructions, interlocks,
// outcomes, faults, aborts and missing words are:
//
// - words execute in the program's order, through delay slots and loops, with the right faults of fetching;
// - each was read from its own address, when it was resident or as the pager resumed;
// - once the pager may act, the missing word is the next to execute, no word is in flight, and all stays so;
// - the issue stage is never empty for long, unless the pager is at work.
//
// pager_proof shows that the pager keeps its side. A text has up to 64 words here, and a loop up to 7 passes.
// With TextBits = 6.
module fetch_proof
  import tw_isa_pkg::*;
  import tw_cu_pkg::*;
(
    input logic clk_i,
    input logic run_i, resident_i, resume_i, taken_i, overflow_i,
    input logic hi_lo_busy_i, array_room_i, transfer_room_i, result_i, transfer_ends_i, nothing_owed_i,
    input writer_t writer_i,
    input front_word_t word_i,
    input text_word_t words_i, body_i,
    input logic [31:0] target_i,
    input logic [2:0] passes_i,
    output logic [15:0] fails_o,
    output logic [4:0] covers_o
);

  localparam int Mark = 7;  // a bit of an immediate

  // A run rests for a while before it starts.

  logic started, run_q, stopped;
  logic [2:0] ran_q;
  text_word_t words_q;

  proof_start #(.Cycles(5)) u_start (.clk_i, .started_o(started));

  always_ff @(posedge clk_i) begin
    if (!run_q) words_q <= words_i;
    ran_q <= {ran_q[1:0], run_q};
    run_q <= started && run_i && (run_q || ran_q == '0);
  end

  // The pager, and a memory that gives any instruction. It marks those that were rightly read.

  logic read, missing, valid, empty, paging, resume, loading_q, good_q;
  logic [1:0] drained_q;
  text_word_t next, address, address_q;
  front_word_t front, front_q;

  assign paging = loading_q || (run_q && missing && drained_q[1] && !stopped);
  assign resume = loading_q && resume_i;

  always_ff @(posedge clk_i) begin
    drained_q <= missing && !valid && empty ? {drained_q[0], 1'b1} : '0;
    loading_q <= run_q && paging && !resume;
    if (read) {front_q, address_q} <= {word_i, address};
    if (read) good_q <= resume || (!loading_q && resident_i && address == next);
  end

  always_comb begin
    front = front_q;
    front.illegal = 1'b0;
    front.scalar[Mark] = good_q && address_q == text_word_t'(u_fetch.read_pc_q);
  end

  // The design, with any outcome in the execute stage

  logic ready, flush, jump;
  logic [31:0] target, wild_target;
  fetched_t fetched;
  issued_t issued;
  effects_t effects;

  assign effects = issued.op.effects;
  assign jump = effects.loops ? passes_i == '0 : effects.branches && taken_i;
  assign target = effects.loops ? 32'({issued.pc + pc_t'(2) + pc_t'(body_i), 2'b00}) : target_i;

  tw_cu_fetch #(.ControlWords(2 ** TextBits)) u_fetch (
      .clk_i, .run_i(run_q), .read_o(read), .address_o(address), .data_i(front), .next_o(next), .resident_i,
      .end_i(pc_t'(words_q)), .missing_o(missing), .resume_i(resume), .valid_o(valid), .word_o(fetched),
      .ready_i(ready), .flush_o(flush), .issue_empty_i(empty), .jump_i(jump), .loop_i(effects.loops),
      .loop_passes_i(32'(passes_i)), .pc_i(issued.pc), .target_i(target),
      .has_target_i(effects.branches || effects.loops), .wild_target_o(wild_target)
  );

  tw_cu_issue u_issue (
      .clk_i, .run_i(run_q), .valid_i(valid), .word_i(fetched), .ready_o(ready), .flush_i(flush), .empty_o(empty),
      .missing_i(missing), .word_o(issued), .a_o(), .b_o(), .results_i('0), .memory_writer_i(writer_i), .write_i(1'b0),
      .write_register_i('0), .hi_lo_busy_i, .array_room_i, .transfer_room_i, .result_arrives_i(result_i),
      .transfer_ends_i, .nothing_owed_i, .wait_o()
  );

  tw_cu_retire #(.ControlBits(TextBits)) u_retire (
      .clk_i, .run_i(run_q), .word_i(issued), .a_i('0), .b_i('0), .result_i('0),
      .overflow_i(overflow_i && issued.retires), .too_many_i(1'b0), .cancel_o(), .address_fault_i(1'b0),
      .wild_target_i(wild_target), .oldest_result_i('0), .pop_o(), .memory_writer_o(), .memory_result_o(),
      .op_address_o(), .loaded_i('0), .op_i('0), .write_o(), .write_register_o(), .write_value_o(),
      .command_valid_o(), .command_o(), .retired_o(), .stopped_o(stopped), .fault_o(), .position_o(),
      .op_valid_o(), .op_o(), .stage_o(), .transfer_o(), .scalar_we_o(), .scalar_addr_o(), .scalar_data_o()
  );

  // The reference: where the program stands before the word in the execute stage

  typedef struct packed {
    pc_t pc, target, first, last;
    logic [2:0] passes;
    logic wild, slot, taken, wild_target;
  } place_t;

  function automatic logic is_wild(logic [31:0] to);
    return to[1:0] != '0 || to >> (2 + $bits(pc_t)) != '0;
  endfunction

  // Past a word, if there is one, as if it were no branch or loop
  function automatic place_t past(place_t at, logic present);
    place_t then;
    then = at;
    {then.pc, then.slot, then.taken} = {at.pc + 1'b1, 2'b00};
    if (at.taken) begin
      {then.pc, then.wild} = {at.target, at.wild_target};
    end else if (at.passes != '0 && at.pc == at.last) begin
      then.passes = at.passes - 1'b1;
      if (then.passes != '0) then.pc = at.first;
    end
    return present ? then : at;
  endfunction

  place_t at_q, after;
  logic ends, ended_q, had_ended_q;
  logic [4:0] starved_q;

  always_comb begin
    after = past(at_q, issued.retires);
    if (effects.branches) begin
      {after.slot, after.taken, after.target, after.wild_target} = {1'b1, jump, pc_t'(target >> 2), is_wild(target)};
    end else if (effects.loops) begin
      {after.passes, after.first, after.last} = {passes_i, after.pc, pc_t'(target >> 2) - 1'b1};
      if (jump) after.pc = pc_t'(target >> 2);
    end
  end

  assign ends = issued.faults != '0 || effects.halts || (overflow_i && issued.retires);

  always_ff @(posedge clk_i) begin
    at_q <= run_q ? after : '0;
    {had_ended_q, ended_q} <= run_q ? {ended_q, ended_q || ends} : '0;
    starved_q <= run_q && empty && !paging ? {starved_q[3:0], 1'b1} : '0;
  end

  function automatic logic lies_at(place_t at, pc_t pc, logic wild, logic outside);
    return wild == at.wild && (wild || (pc == at.pc && outside == (pc >= pc_t'(words_q))));
  endfunction

  function automatic logic decoded_at(place_t at, pc_t pc, early_faults_t faults, scalar_op_t op);
    return lies_at(at, pc, faults.wild, faults.outside) && op.fields[Mark] &&
        $countones({op.effects.branches, op.effects.loops, op.effects.halts}) <= 1 &&
        (at.wild || faults.illegal == ((at.slot || at.passes != '0) &&
                                       (op.effects.branches || op.effects.loops || op.effects.halts)));
  endfunction

  function automatic logic fetched_at(place_t at, fetched_t word);
    return lies_at(at, word.pc, word.wild, word.outside) && word.front.scalar[Mark] && !word.front.illegal &&
        (at.wild || word.in_loop == (at.passes != '0));
  endfunction

  // What makes the claims inductive: each word in the pipeline lies just past the one ahead of it.

  logic in_issue, in_spare, in_word, in_read, goes_on;
  place_t at_issue, at_spare, at_word, at_read, at_counter;

  assign in_issue = !empty && (u_issue.delay_slot_q || !flush);
  assign {in_spare, in_word, in_read} = flush ? '0 : {u_fetch.spare_valid_q, u_fetch.word_valid_q, u_fetch.read_valid_q};
  assign goes_on = !ended_q && !ends;

  always_comb begin
    at_issue = past(at_q, issued.retires);
    at_issue.slot |= effects.branches;
    at_spare = past(at_issue, in_issue);
    at_word = past(at_spare, in_spare);
    at_read = past(at_word, in_word);
    at_counter = past(at_read, in_read);
  end

  // The first five are the claims.
  assign fails_o = {16{started && run_q}} & {
    !ended_q && issued.retires && !decoded_at(at_q, issued.pc, issued.faults, issued.op),
    !ended_q && issued.queues && !lies_at(at_q, issued.pc, issued.faults.wild, issued.faults.outside),
    paging && (ended_q || !lies_at(at_q, fetched.pc, fetched.wild, fetched.outside) || address != text_word_t'(fetched.pc)),
    paging && (!missing || flush || valid || !empty || issued.retires || issued.queues || u_retire.word_q.retires),
    !ended_q && starved_q == '1 && empty && !paging,

    had_ended_q != stopped || (had_ended_q && !ended_q),
    (missing && !u_fetch.read_valid_q) || (u_fetch.spare_valid_q && empty && !flush),
    goes_on && ((at_q.taken && !at_q.slot) || ((at_q.slot || at_q.wild) && at_q.passes != '0)),
    goes_on && in_issue && (u_issue.delay_slot_q != at_issue.slot ||
        !decoded_at(at_issue, u_issue.pc_q, u_issue.faults_q, u_issue.op_q)),
    goes_on && !flush && !(in_issue && at_issue.slot && u_issue.op_q.effects.branches) &&
        u_issue.after_branch_q != (in_issue ? u_issue.op_q.effects.branches : at_issue.slot),
    goes_on && ((in_spare && !fetched_at(at_spare, u_fetch.spare_q)) || (in_word && !fetched_at(at_word, u_fetch.word_q))),
    goes_on && in_read && (u_fetch.wild_q != at_read.wild || (!missing && !front.scalar[Mark]) ||
        (!at_read.wild && (u_fetch.read_pc_q != at_read.pc || u_fetch.read_in_loop_q != (at_read.passes != '0)))),
    goes_on && ((u_fetch.wild_q || (u_fetch.jumped_q && is_wild(wild_target))) != at_counter.wild ||
        (!at_counter.wild && u_fetch.pc_q != at_counter.pc)),
    goes_on && (u_fetch.in_loop_q != (at_counter.passes != '0) || (u_fetch.in_loop_q &&
        (u_fetch.passes_q != 32'(at_counter.passes) || u_fetch.another_pass_q != (at_counter.passes != 3'd1) ||
         u_fetch.loop_first_q != at_counter.first || u_fetch.loop_last_q != 16'(at_counter.last)))),
    goes_on && !flush && ((in_issue && !at_issue.taken && !valid && !missing) || (in_spare && !in_word && !missing) ||
        (in_word && !in_read)),
    goes_on && (at_counter.taken || (u_fetch.jumped_q && !flush && (valid || (in_read && !at_read.taken))))
  };
  assign covers_o = {5{started && run_q}} & {
    paging && at_q.taken && at_q.wild_target,
    paging && at_q.passes == 3'd1 && at_q.pc == at_q.last,
    missing && flush,
    missing && valid && !ready,
    !ended_q && issued.retires && at_q.wild
  };

endmodule
