// A level that two inputs move in opposite directions. `late_i` only enables the register, so it may
// come late in the cycle. The caller keeps the level within its bits.
module tw_level #(
    parameter int Bits      = 6,
    parameter bit LateRises = 1'b0
) (
    input  logic            clk_i,
    input  logic            clear_i,
    input  logic            early_i,
    input  logic            late_i,
    output logic [Bits-1:0] level_o,
    output logic            nonzero_o
);

  logic falls;
  assign falls = early_i == LateRises;

  always_ff @(posedge clk_i) begin
    if (clear_i) begin
      level_o <= '0;
      nonzero_o <= 1'b0;
    end else if (early_i != late_i) begin
      level_o <= level_o + {{(Bits - 1) {falls}}, 1'b1};
      nonzero_o <= !falls || level_o != Bits'(1);
    end
  end

endmodule
