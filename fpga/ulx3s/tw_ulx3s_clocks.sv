// The board's 60 MHz clock and its reset.
module tw_ulx3s_clocks (
    input  logic clk_25mhz_i,
    input  logic button_ni,
    output logic clk_o,
    output logic rst_no        // low for at least 16 cycles
);

  logic feedback, locked;
  logic [1:0] runs_q;
  logic [4:0] settled_q;  // an ECP5 starts with zeros

  // 25 MHz x 2 is fed back, from an oscillator at 600 MHz.
  /* verilator lint_off PINMISSING */  // The rest keep their defaults.
  // The attributes set the loop filter as ecppll does. nextpnr would leave them at 0.
  (* ICP_CURRENT = "12", LPF_RESISTOR = "8", MFG_GMCREF_SEL = "2", MFG_ENABLE_FILTEROPAMP = "1" *)
  EHXPLLL #(
      .CLKI_DIV    (1),
      .CLKFB_DIV   (2),
      .FEEDBK_PATH ("CLKOP"),
      .CLKOP_ENABLE("ENABLED"),
      .CLKOP_DIV   (12),
      .CLKOP_CPHASE(11),
      .CLKOS_ENABLE("ENABLED"),
      .CLKOS_DIV   (10),
      .CLKOS_CPHASE(9)
  ) u_pll (
      .CLKI (clk_25mhz_i),
      .CLKFB(feedback),
      .RST  (1'b0),
      .STDBY(1'b0),
      .CLKOP(feedback),
      .CLKOS(clk_o),
      .LOCK (locked)
  );
  /* verilator lint_on PINMISSING */

  always_ff @(posedge clk_o) begin
    runs_q <= {runs_q[0], locked && button_ni};
    if (!runs_q[1]) settled_q <= '0;
    else if (!rst_no) settled_q <= settled_q + 1'b1;
  end

  assign rst_no = settled_q[4];

endmodule
