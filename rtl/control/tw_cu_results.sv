// The queue of results from the array, and the count of those that the program has asked for and
// not popped. A word is counted in the execute stage, and takes its result in the memory stage.
module tw_cu_results
  import tw_isa_pkg::*;
  import tw_cu_pkg::*;
#(
    parameter int Side = 8
) (
    input logic clk_i,
    input logic run_i,

    // From the array
    input  logic        push_i,
    input  logic [31:0] push_data_i,
    output logic        arrives_o,    // the entry is there from the next cycle on

    // Execute stage
    input  asks_e asks_i,
    input  logic  pops_i,
    output logic  too_many_o,     // this word asks for more than the queue holds
    output logic  nothing_owed_o,

    // Memory stage
    input  logic        take_i,
    output logic [31:0] oldest_o
);

  typedef logic [$clog2(ResultQueueDepth)-1:0] index_t;
  typedef logic [$clog2(ResultQueueDepth):0] count_t;

  (* ram_style = "distributed" *) logic [31:0] entries[ResultQueueDepth];
  logic [31:0] data_q;
  index_t head_q, tail_q;
  count_t owed_q, owed, asked;
  logic full_q, columns_overflow_q;  // a cycle ahead, as they can cancel a store

  assign asked = asks_i == ASKS_COLUMNS ? count_t'(Side) : count_t'(asks_i == ASKS_ONE);
  assign owed = owed_q + asked - count_t'(pops_i);

  always_ff @(posedge clk_i) begin
    arrives_o <= push_i;
    data_q <= push_data_i;
    if (arrives_o) entries[tail_q] <= data_q;

    if (!run_i) begin
      {head_q, tail_q, owed_q, full_q, columns_overflow_q} <= '0;
    end else begin
      if (arrives_o) tail_q <= tail_q + 1'b1;
      if (take_i) head_q <= head_q + 1'b1;
      owed_q <= owed;
      full_q <= owed == count_t'(ResultQueueDepth);
      columns_overflow_q <= owed > count_t'(ResultQueueDepth - Side);
    end
  end

  assign too_many_o = (asks_i == ASKS_ONE && full_q) || (asks_i == ASKS_COLUMNS && columns_overflow_q);
  assign nothing_owed_o = owed_q == '0;
  assign oldest_o = entries[head_q];

endmodule
