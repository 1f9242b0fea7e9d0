// Turns what the PEs hold into results for the CU: an adder tree for each column, one across the
// column sums, the row shift register, and the votes.
//
// Every request gives its first result at t9 + 2 log2(Side), so results keep their order. After a
// request for the columns, the next must wait Side cycles. A clear drops all that are under way.
module tw_reducer
  import tw_array_pkg::*;
#(
    parameter  int Side = 8,
    localparam int Pes  = Side * Side
) (
    input logic clk_i,
    input logic clear_i,

    // What to gather, and what the PEs hold
    input request_e       request_i,    // One cycle before t0
    input logic [Pes-1:0] votes_i,      // t5
    input logic [   16:0] terms_i[Pes], // t8

    // To the CU: a pulse for each result
    output logic        result_valid_o,
    output logic [31:0] result_o
);

  localparam int Levels = $clog2(Side);
  localparam int ColumnBits = 17 + Levels;
  localparam int TotalBits = ColumnBits + Levels;
  localparam int VoteBits = 2 * Levels + 1;
  localparam int VoteStage = 7;
  localparam int ColumnStage = 8 + Levels;
  localparam int TotalStage = ColumnStage + Levels;

  request_e [TotalStage:0] requests_q;  // Indexed by stage

  always_ff @(posedge clk_i) begin
    for (int stage = 0; stage <= TotalStage; stage++) begin
      if (clear_i) requests_q[stage] <= REQUEST_NONE;
      else requests_q[stage] <= stage == 0 ? request_i : requests_q[stage-1];
    end
  end

  // Adder trees

  logic [ColumnBits-1:0] column_sums[Side];
  logic signed [TotalBits-1:0] total;

  for (genvar column = 0; column < Side; column++) begin : g_column
    logic [16:0] terms[Side];
    for (genvar row = 0; row < Side; row++) begin : g_row
      assign terms[row] = terms_i[row*Side+column];
    end

    tw_adder_tree #(.Terms(Side), .Width(17)) u_tree (
        .clk_i,
        .terms_i(terms),
        .sum_o  (column_sums[column])
    );
  end

  tw_adder_tree #(.Terms(Side), .Width(ColumnBits)) u_row_tree (
      .clk_i,
      .terms_i(column_sums),
      .sum_o  (total)
  );

  // Row shift register

  logic [ColumnBits-1:0] shifter_q[Side];
  logic signed [ColumnBits-1:0] column_sum;
  logic load_shifter_q;

  always_ff @(posedge clk_i) begin
    load_shifter_q <= requests_q[ColumnStage-1] == REQUEST_COLUMNS;
    for (int column = 0; column < Side - 1; column++) begin
      shifter_q[column] <= load_shifter_q ? column_sums[column] : shifter_q[column+1];
    end
    if (load_shifter_q) shifter_q[Side-1] <= column_sums[Side-1];
  end

  tw_delay #(.Width(ColumnBits), .Cycles(Levels - 1)) u_column_delay (
      .clk_i,
      .value_i(shifter_q[0]),
      .value_o(column_sum)
  );

  // Votes

  logic any, all;
  logic [VoteBits-2:0] first;
  logic signed [VoteBits-1:0] vote_d, vote;

  tw_votes #(.Side(Side)) u_votes (
      .clk_i,
      .votes_i,
      .any_o  (any),
      .all_o  (all),
      .first_o(first)
  );

  always_comb begin
    case (requests_q[VoteStage])
      REQUEST_ANY: vote_d = VoteBits'(any);
      REQUEST_ALL: vote_d = VoteBits'(all);
      default: vote_d = any ? VoteBits'(first) : '1;
    endcase
  end

  tw_delay #(.Width(VoteBits), .Cycles(TotalStage - VoteStage)) u_vote_delay (
      .clk_i,
      .value_i(vote_d),
      .value_o(vote)
  );

  // The result

  request_e request;
  logic [Side-2:0] columns_left_q;  // A bit for each column after the first

  assign request = requests_q[TotalStage];

  always_ff @(posedge clk_i) begin
    if (clear_i) begin
      columns_left_q <= '0;
      result_valid_o <= 1'b0;
    end else begin
      columns_left_q <= request == REQUEST_COLUMNS ? '1 : columns_left_q >> 1;
      result_valid_o <= request != REQUEST_NONE || columns_left_q[0];
    end

    case (request)
      REQUEST_SUM: result_o <= 32'(total);
      REQUEST_ANY, REQUEST_ALL, REQUEST_FIRST: result_o <= 32'(vote);
      default: result_o <= 32'(column_sum);
    endcase
  end

`ifndef SYNTHESIS
  assert property (@(posedge clk_i) !clear_i && request != REQUEST_NONE |-> columns_left_q == '0)
  else $error("a request came before the last column had left");
`endif

endmodule
