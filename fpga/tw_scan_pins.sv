// Stands in for a system around a core, on two pins. Every input of the core comes from a register
// of its own, and every output reaches `serial_o` through one, so synthesis can remove nothing and
// the clock's limit covers the paths through the core's ports.
module tw_scan_pins #(
    parameter int Inputs  = 2,
    parameter int Outputs = 2
) (
    input  logic clk_i,
    input  logic serial_i,
    output logic serial_o,

    output logic [ Inputs-1:0] core_inputs_o,
    input  logic [Outputs-1:0] core_outputs_i
);

  logic [Outputs-1:0] signature_q;

  always_ff @(posedge clk_i) begin
    core_inputs_o <= {core_inputs_o[Inputs-2:0], serial_i};
    signature_q   <= (signature_q << 1) ^ core_outputs_i;
  end

  assign serial_o = signature_q[Outputs-1];

endmodule
