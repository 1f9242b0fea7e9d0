// tw_multiplier as an ECP5's cell. Yosys would leave the product's register outside, and the wires
// both to and from a distant cell would then lie on one path.
module tw_ecp5_multiplier (
    input  logic        clk_i,
    input  logic [17:0] x_i,
    input  logic [17:0] c_i,
    output logic [35:0] product_o
);

  MULT18X18D #(.REG_OUTPUT_CLK("CLK0")) u_cell (
      .CLK0(clk_i), .CE0(1'b1), .RST0(1'b0),
      .A0(x_i[0]), .A1(x_i[1]), .A2(x_i[2]), .A3(x_i[3]), .A4(x_i[4]), .A5(x_i[5]),
      .A6(x_i[6]), .A7(x_i[7]), .A8(x_i[8]), .A9(x_i[9]), .A10(x_i[10]), .A11(x_i[11]),
      .A12(x_i[12]), .A13(x_i[13]), .A14(x_i[14]), .A15(x_i[15]), .A16(x_i[16]), .A17(x_i[17]),
      .B0(c_i[0]), .B1(c_i[1]), .B2(c_i[2]), .B3(c_i[3]), .B4(c_i[4]), .B5(c_i[5]),
      .B6(c_i[6]), .B7(c_i[7]), .B8(c_i[8]), .B9(c_i[9]), .B10(c_i[10]), .B11(c_i[11]),
      .B12(c_i[12]), .B13(c_i[13]), .B14(c_i[14]), .B15(c_i[15]), .B16(c_i[16]), .B17(c_i[17]),
      .C0(1'b0), .C1(1'b0), .C2(1'b0), .C3(1'b0), .C4(1'b0), .C5(1'b0),
      .C6(1'b0), .C7(1'b0), .C8(1'b0), .C9(1'b0), .C10(1'b0), .C11(1'b0),
      .C12(1'b0), .C13(1'b0), .C14(1'b0), .C15(1'b0), .C16(1'b0), .C17(1'b0),
      .P0(product_o[0]), .P1(product_o[1]), .P2(product_o[2]), .P3(product_o[3]),
      .P4(product_o[4]), .P5(product_o[5]), .P6(product_o[6]), .P7(product_o[7]),
      .P8(product_o[8]), .P9(product_o[9]), .P10(product_o[10]), .P11(product_o[11]),
      .P12(product_o[12]), .P13(product_o[13]), .P14(product_o[14]), .P15(product_o[15]),
      .P16(product_o[16]), .P17(product_o[17]), .P18(product_o[18]), .P19(product_o[19]),
      .P20(product_o[20]), .P21(product_o[21]), .P22(product_o[22]), .P23(product_o[23]),
      .P24(product_o[24]), .P25(product_o[25]), .P26(product_o[26]), .P27(product_o[27]),
      .P28(product_o[28]), .P29(product_o[29]), .P30(product_o[30]), .P31(product_o[31]),
      .P32(product_o[32]), .P33(product_o[33]), .P34(product_o[34]), .P35(product_o[35]),
      .SIGNEDA(1'b1), .SIGNEDB(1'b1), .SOURCEA(1'b0), .SOURCEB(1'b0)
  );

endmodule
