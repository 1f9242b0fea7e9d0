// A signed product, one cycle later. It is a module so that a flow can put a vendor's cell in its
// place, with the register inside the cell.
module tw_multiplier (
    input  logic        clk_i,
    input  logic [17:0] x_i,
    input  logic [17:0] c_i,
    output logic [35:0] product_o
);

  always_ff @(posedge clk_i) product_o <= $signed(x_i) * $signed(c_i);

endmodule
