// Delays a value by `Cycles` cycles, at least one. There is no reset.
module tw_delay #(
    parameter int Width  = 1,
    parameter int Cycles = 1
) (
    input  logic             clk_i,
    input  logic [Width-1:0] value_i,
    output logic [Width-1:0] value_o
);

  for (genvar k = 0; k < Cycles; k++) begin : g_stage
    logic [Width-1:0] value_q;
    if (k == 0) begin : g_first
      always_ff @(posedge clk_i) value_q <= value_i;
    end else begin : g_next
      always_ff @(posedge clk_i) value_q <= g_stage[k-1].value_q;
    end
  end

  assign value_o = g_stage[Cycles-1].value_q;

endmodule
