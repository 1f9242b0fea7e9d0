// AXI's rule for every channel: what is offered stays, unchanged, until it is taken.
module proof_holds #(
    parameter int Width = 1
) (
    input  logic             clk_i,
    input  logic             started_i,
    input  logic             valid_i,
    input  logic             ready_i,
    input  logic [Width-1:0] data_i,
    output logic             fails_o
);

  logic waited_q = 1'b0;
  logic [Width-1:0] data_q;

  always_ff @(posedge clk_i) {waited_q, data_q} <= {started_i && valid_i && !ready_i, data_i};
  assign fails_o = waited_q && (!valid_i || data_i != data_q);

endmodule
