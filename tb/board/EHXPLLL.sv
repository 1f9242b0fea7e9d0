// Stands in for the ECP5's PLL. The bench drives its input at the frequency of CLKOS.
/* verilator lint_off UNUSEDPARAM */
/* verilator lint_off UNUSEDSIGNAL */
module EHXPLLL #(
    parameter int CLKI_DIV = 1, CLKFB_DIV = 1, CLKOP_DIV = 8, CLKOS_DIV = 8, CLKOP_CPHASE = 0, CLKOS_CPHASE = 0,
    parameter FEEDBK_PATH = "", CLKOP_ENABLE = "", CLKOS_ENABLE = ""
) (
    input  logic CLKI, CLKFB, RST, STDBY,
    output logic CLKOP, CLKOS, LOCK
);

  if (25 * CLKFB_DIV * CLKOP_DIV != 60 * CLKI_DIV * CLKOS_DIV) begin : g_wrong_frequency
    $error("the bench and the SDRAM's timings assume 60 MHz");
  end

  assign {CLKOP, CLKOS, LOCK} = {1'b0, CLKI, 1'b1};

endmodule
