// Low for the first cycles of a proof, as a reset.
module proof_start #(
    parameter int Cycles = 2
) (
    input  logic clk_i,
    output logic started_o
);

  logic [Cycles-1:0] age_q = '0;

  always_ff @(posedge clk_i) age_q <= Cycles'({age_q, 1'b1});
  assign started_o = age_q[Cycles-1];

endmodule
