// A map for Yosys that turns each signed comparison into an unsigned one. Yosys 0.23 reads a negative constant as
// positive when it makes a LUT of a narrow comparison, and Slang checks an array's index with just such a one.
(* techmap_celltype = "$lt $le $gt $ge" *)
module unsigned_comparison #(
    parameter _TECHMAP_CELLTYPE_ = "", A_SIGNED = 0, B_SIGNED = 0, A_WIDTH = 1, B_WIDTH = 1, Y_WIDTH = 1
) (
    input  signed [A_WIDTH-1:0] A,
    input  signed [B_WIDTH-1:0] B,
    output        [Y_WIDTH-1:0] Y
);

  wire _TECHMAP_FAIL_ = !A_SIGNED || !B_SIGNED;

  localparam WIDTH = A_WIDTH > B_WIDTH ? A_WIDTH : B_WIDTH;
  localparam [WIDTH-1:0] SIGN = 1'b1 << (WIDTH - 1);
  wire [WIDTH-1:0] wide_a = A, wide_b = B;
  wire [WIDTH-1:0] a = wide_a ^ SIGN, b = wide_b ^ SIGN;

  case (_TECHMAP_CELLTYPE_)
    "$lt": assign Y = a < b;
    "$le": assign Y = a <= b;
    "$gt": assign Y = a > b;
    "$ge": assign Y = a >= b;
  endcase

endmodule
