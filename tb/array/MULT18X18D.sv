// Stands in for the ECP5's multiplier, of which Yosys has no model: without cascades, and with only its output register.
module MULT18X18D #(
    parameter REG_OUTPUT_CLK = "NONE"
) (
    input logic CLK0, CE0, RST0, SIGNEDA, SIGNEDB, SOURCEA, SOURCEB,
        A0, A1, A2, A3, A4, A5, A6, A7, A8, A9, A10, A11, A12, A13, A14, A15, A16, A17,
        B0, B1, B2, B3, B4, B5, B6, B7, B8, B9, B10, B11, B12, B13, B14, B15, B16, B17,
        C0, C1, C2, C3, C4, C5, C6, C7, C8, C9, C10, C11, C12, C13, C14, C15, C16, C17,
    output logic
        P0, P1, P2, P3, P4, P5, P6, P7, P8, P9, P10, P11, P12, P13, P14, P15, P16, P17,
        P18, P19, P20, P21, P22, P23, P24, P25, P26, P27, P28, P29, P30, P31, P32, P33, P34, P35
);

  logic [17:0] a, b;
  logic [35:0] product, product_q;

  // A source of 1 selects the shift chain, which is open here.
  assign a = SOURCEA ? '0 : {A17, A16, A15, A14, A13, A12, A11, A10, A9, A8, A7, A6, A5, A4, A3, A2, A1, A0};
  assign b = SOURCEB ? '0 : {B17, B16, B15, B14, B13, B12, B11, B10, B9, B8, B7, B6, B5, B4, B3, B2, B1, B0};
  assign product = {{18{SIGNEDA && a[17]}}, a} * {{18{SIGNEDB && b[17]}}, b};

  always_ff @(posedge CLK0) begin
    if (RST0) product_q <= '0;
    else if (CE0) product_q <= product;
  end

  assign {P35, P34, P33, P32, P31, P30, P29, P28, P27, P26, P25, P24, P23, P22, P21, P20, P19, P18,
      P17, P16, P15, P14, P13, P12, P11, P10, P9, P8, P7, P6, P5, P4, P3, P2, P1, P0} =
      REG_OUTPUT_CLK == "CLK0" ? product_q : product;

endmodule
