// A map for Yosys that turns its own adder cell back into a sum, which it can write and a simulator is quick at.
(* techmap_celltype = "$alu" *)
module alu_as_sum #(
    parameter A_SIGNED = 0, B_SIGNED = 0, A_WIDTH = 1, B_WIDTH = 1, Y_WIDTH = 1
) (
    input  [A_WIDTH-1:0] A,
    input  [B_WIDTH-1:0] B,
    input                CI, BI,
    output [Y_WIDTH-1:0] X, Y, CO
);

  wire [Y_WIDTH-1:0] a = {{Y_WIDTH{A_SIGNED && A[A_WIDTH-1]}}, A};
  wire [Y_WIDTH-1:0] b = {{Y_WIDTH{B_SIGNED && B[B_WIDTH-1]}}, B} ^ {Y_WIDTH{BI}};
  wire [Y_WIDTH:0] sum = a + b + CI;

  assign X = a ^ b;
  assign Y = sum;
  assign CO = (sum ^ X) >> 1;

endmodule
