// A level that two inputs move in opposite directions. `late_i` only enables the register, so it may
// come late in the cycle. It wraps around at the ends of its bits.
module tw_level #(
    parameter int Bits      = 6,
    parameter bit LateRises = 1'b0
) (
    input  logic            clk_i,
    input  logic            clear_i,
    input  logic            early_i,
    input  logic            late_i,
    output logic [Bits-1:0] level_o
);

  logic falls;
  assign falls = early_i == LateRises;

  always_ff @(posedge clk_i) begin
    if (clear_i) level_o <= '0;
    else if (early_i != late_i) level_o <= level_o + {{(Bits - 1) {falls}}, 1'b1};
  end

endmodule
