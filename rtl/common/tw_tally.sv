// Counts up_i less down_i, and says from the next cycle on whether any are left.
//
// The caller keeps the count in 0..2^Bits - 1. clear_i overrides both and serves as the reset.
module tw_tally #(
    parameter int unsigned Bits = 4
) (
    input  logic clk_i,
    input  logic clear_i,
    input  logic up_i,
    input  logic down_i,
    output logic any_o     // straight from a register
);

  if (Bits < 2) begin : gen_illegal
    $error("tw_tally: Bits must be at least 2");
  end

  logic [Bits-1:0] count_q;

  always_ff @(posedge clk_i) begin
    if (clear_i) begin
      count_q <= '0;
      any_o   <= 1'b0;
    end else if (up_i != down_i) begin
      count_q <= count_q + {{(Bits - 1) {!up_i}}, 1'b1};
      any_o   <= up_i || count_q != Bits'(1);
    end
  end

`ifndef SYNTHESIS
  assert property (@(posedge clk_i) !clear_i && up_i != down_i |-> count_q != {Bits{up_i}})
  else $error("the count leaves its bits");
`endif

endmodule
