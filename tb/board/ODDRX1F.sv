// Stands in for the ECP5's double-data-rate output, for constant inputs.
module ODDRX1F (
    input  logic SCLK, RST, D0, D1,
    output logic Q
);

  assign Q = !RST && (SCLK ? D0 : D1);

endmodule
