// The queue of array instructions, and the interlocks of "Timing" in docs/program/instructions.md. It issues
// one instruction a cycle, each as early as those rules allow. Nothing after it ever waits.
//
// Only an instruction's hazards wait in a register. The rest stays in the queue and is read as it
// issues, so the decision to stall drives few loads.
module tw_issue
  import tw_isa_pkg::*;
  import tw_array_pkg::*;
#(
    parameter int Side = 8
) (
    input logic clk_i,
    input logic clear_i,

    // From the resolver
    input  logic         reserve_i,  // One cycle before push_i
    input  logic         push_i,
    input  resolved_op_t op_i,
    input  hazards_t     hazards_i,
    output logic         room_o,     // 8 more fit, counted from one cycle before reserve_i
    output logic         empty_o,

    // The cycle after the decision
    output logic         valid_o,
    output resolved_op_t op_o,
    output logic         looking_up_o,
    output logic         port_free_o,       // op_o leaves the second memory port to the transfers
    output logic         stall_register_o,
    output logic         stall_memory_o,
    output logic         stall_table_o
);

  localparam int Depth = ArrayQueueDepth;
  localparam int PromisedRoom = 8;
  localparam int Uncounted = 2;  // Words that the CU may have sent and room_o does not yet reflect
  localparam int LookupCycles = Side + LookupLatencyBeyondSide - 1;

  typedef logic [$clog2(Depth)-1:0] pointer_t;
  typedef logic [$clog2(Depth):0] level_t;

  (* ram_style = "distributed" *) logic [$bits(resolved_op_t)-1:0] ops[Depth];
  (* ram_style = "distributed" *) logic [$bits(hazards_t)-1:0] hazards[Depth];

  pointer_t write_q, fetch_q, issue_q;
  level_t level_q;
  hazards_t head_q;
  logic head_valid_q, can_fetch, issue, advance;

  // Interlocks

  logic [RegisterLatency-2:0] recent_operand;
  logic [ReadIndexLatency-2:0] recent_load_index;
  logic [WriteIndexLatency-2:0] recent_store_index;
  logic [StoreLatency-2:0] recent_store;

  tw_recent #(.Distance(RegisterLatency)) u_recent_operand (
      .clk_i, .clear_i, .issue_i(issue), .recent_o(recent_operand)
  );
  tw_recent #(.Distance(ReadIndexLatency)) u_recent_load_index (
      .clk_i, .clear_i, .issue_i(issue), .recent_o(recent_load_index)
  );
  tw_recent #(.Distance(WriteIndexLatency)) u_recent_store_index (
      .clk_i, .clear_i, .issue_i(issue), .recent_o(recent_store_index)
  );
  tw_recent #(.Distance(StoreLatency)) u_recent_store (
      .clk_i, .clear_i, .issue_i(issue), .recent_o(recent_store)
  );

  // Bit k: such an instruction issued k + 1 cycles ago.
  logic [StorePortDelay-1:0] stored_q;
  logic [LookupCycles-2:0] looked_up_q;
  logic [Side-3:0] shifted_q;
  logic table_busy_q, shifter_busy_q;
  logic wait_register, wait_memory, wait_table;

  assign wait_register = |(head_q.operand & recent_operand) ||
      |(head_q.load_index & recent_load_index) || |(head_q.store_index & recent_store_index);
  assign wait_memory = |(head_q.stored_word & recent_store) ||
      (head_q.loads_b && stored_q[StorePortDelay-1]);
  assign wait_table = (head_q.uses_routing && table_busy_q) ||
      (head_q.queues_result && shifter_busy_q);
  assign advance = !head_valid_q || !(wait_register || wait_memory || wait_table);
  assign issue = head_valid_q && advance;

  always_ff @(posedge clk_i) begin
    if (clear_i) begin
      stored_q <= '0;
      looked_up_q <= '0;
      shifted_q <= '0;
      table_busy_q <= 1'b0;
      shifter_busy_q <= 1'b0;
    end else begin
      stored_q <= {stored_q[StorePortDelay-2:0], issue && head_q.stores};
      looked_up_q <= {looked_up_q[LookupCycles-3:0], issue && head_q.looks_up};
      shifted_q <= {shifted_q[Side-4:0], issue && head_q.shifts_columns};
      table_busy_q <= (issue && head_q.looks_up) || looked_up_q != '0;
      shifter_busy_q <= (issue && head_q.shifts_columns) || shifted_q != '0;
    end
  end

  // Queue

  assign can_fetch = fetch_q != write_q;
  assign empty_o = level_q == '0;

  always_ff @(posedge clk_i) begin
    if (push_i) begin
      ops[write_q] <= op_i;
      hazards[write_q] <= hazards_i;
    end
    if (advance) head_q <= hazards[fetch_q];
    op_o <= ops[issue_q];
  end

  always_ff @(posedge clk_i) begin
    if (clear_i) begin
      write_q <= '0;
      fetch_q <= '0;
      issue_q <= '0;
      level_q <= '0;
      head_valid_q <= 1'b0;
      valid_o <= 1'b0;
    end else begin
      if (push_i) write_q <= write_q + 1'b1;
      if (advance && can_fetch) fetch_q <= fetch_q + 1'b1;
      if (advance) begin
        issue_q <= fetch_q;
        head_valid_q <= can_fetch;
      end
      level_q <= level_q + level_t'(reserve_i) - level_t'(valid_o);
      valid_o <= issue;
    end
  end

  always_ff @(posedge clk_i) begin
    room_o <= level_q <= level_t'(Depth - PromisedRoom - Uncounted);
    looking_up_o <= table_busy_q;
    port_free_o <= !(issue && head_q.loads_a);
    stall_register_o <= head_valid_q && wait_register;
    stall_memory_o <= head_valid_q && !wait_register && wait_memory;
    stall_table_o <= head_valid_q && !wait_register && !wait_memory && wait_table;
  end

`ifndef SYNTHESIS
  assert property (@(posedge clk_i) !clear_i && reserve_i |-> level_q < level_t'(Depth))
  else $error("the CU did not heed room_o");
  assert property (@(posedge clk_i) !clear_i && push_i |-> $past(reserve_i))
  else $error("a push without a reservation");
`endif

endmodule
