// The top that `make fpga` measures: the whole core on three pins, with every port in use.
module tw_shell
  import tw_axi_pkg::*;
#(
    parameter int Side         = 8,
    parameter int LocalWords   = 2048,
    parameter int ControlWords = 4096,
    parameter int DataBytes    = 16384,
    parameter int TableWords   = 1024
) (
    input  logic clk_i,
    input  logic serial_i,
    output logic serial_o
);

  struct packed {
    logic      rst_n;
    axil_req_t axil;
    axi_rsp_t  axi;
  } inputs;

  struct packed {
    logic      irq;
    axil_rsp_t axil;
    axi_req_t  axi;
  } outputs;

  tw_scan_pins #(
      .Inputs ($bits(inputs)),
      .Outputs($bits(outputs))
  ) u_pins (
      .clk_i,
      .serial_i,
      .serial_o,
      .core_inputs_o (inputs),
      .core_outputs_i(outputs)
  );

  tw_core #(
      .Side        (Side),
      .LocalWords  (LocalWords),
      .ControlWords(ControlWords),
      .DataBytes   (DataBytes),
      .TableWords  (TableWords)
  ) u_core (
      .clk_i,
      .rst_ni(inputs.rst_n),
      .irq_o (outputs.irq),
      .axil_i(inputs.axil),
      .axil_o(outputs.axil),
      .axi_o (outputs.axi),
      .axi_i (inputs.axi)
  );

endmodule
