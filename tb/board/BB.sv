// Stands in for the ECP5's bidirectional buffer.
module BB (
    input  logic I, T,
    output logic O,
    inout  wire  B
);

  assign B = T ? 'z : I;
  assign O = B;

endmodule
