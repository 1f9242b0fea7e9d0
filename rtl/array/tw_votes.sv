// Gathers one vote from each PE in two cycles, first along the rows and then across them.
module tw_votes #(
    parameter  int Side     = 8,
    localparam int SideBits = $clog2(Side)
) (
    input  logic                      clk_i,
    input  logic [Side-1:0][Side-1:0] votes_i,
    output logic                      any_o,
    output logic                      all_o,
    output logic [    2*SideBits-1:0] first_o   // The lowest PE that votes yes, if any does
);

  function automatic logic [SideBits-1:0] lowest(logic [Side-1:0] bits);
    lowest = '1;
    for (int k = Side - 2; k >= 0; k--) begin
      if (bits[k]) lowest = SideBits'(k);
    end
  endfunction

  logic [Side-1:0] row_any_q, row_all_q;
  logic [Side-1:0][SideBits-1:0] row_first_q;
  logic [SideBits-1:0] first_row;

  assign first_row = lowest(row_any_q);

  always_ff @(posedge clk_i) begin
    for (int row = 0; row < Side; row++) begin
      row_any_q[row]   <= |votes_i[row];
      row_all_q[row]   <= &votes_i[row];
      row_first_q[row] <= lowest(votes_i[row]);
    end
    any_o   <= |row_any_q;
    all_o   <= &row_all_q;
    first_o <= {first_row, row_first_q[first_row]};
  end

endmodule
