// The SDRAM's pins, each with a register in its own I/O cell. nextpnr does not time a path to a pin,
// and one from the fabric can take most of a cycle; it fails if it cannot pack one of these.
//
// Outputs follow by a cycle. The data pins are taken at a falling edge, and reach `data_o` a cycle
// and a half later.
module tw_ulx3s_sdram_pins (
    input logic clk_i,

    input  logic [ 3:0] command_ni,  // CS, RAS, CAS, WE
    input  logic [ 1:0] bank_i,
    input  logic [12:0] address_i,
    input  logic [ 1:0] mask_i,
    input  logic [15:0] data_i,
    input  logic        drive_i,
    output logic [15:0] data_o,

    output logic        clk_o,
    output logic [ 3:0] command_no,
    output logic [ 1:0] bank_o,
    output logic [12:0] address_o,
    output logic [ 1:0] mask_o,
    inout  wire  [15:0] data_io
);

  // Inverted, so that the SDRAM takes a command in the middle of its cycle
  ODDRX1F u_clock (
      .SCLK(clk_i),
      .RST (1'b0),
      .D0  (1'b0),
      .D1  (1'b1),
      .Q   (clk_o)
  );

  logic [3:0] command_nq = '1;
  assign command_no = command_nq;

  (* syn_useioff, ioff_dir = "output" *)
  always_ff @(posedge clk_i) {command_nq, bank_o, address_o, mask_o} <= {command_ni, bank_i, address_i, mask_i};

  for (genvar pin = 0; pin < 16; pin++) begin : g_data
    logic floats_q = 1'b1;
    logic out_q, in, in_q, falling_q;

    (* syn_useioff, ioff_dir = "output", keep *)
    always_ff @(posedge clk_i) {floats_q, out_q} <= {!drive_i, data_i[pin]};

    BB u_buffer (
        .I(out_q),
        .T(floats_q),
        .O(in),
        .B(data_io[pin])
    );

    (* syn_useioff, ioff_dir = "input" *)
    always_ff @(negedge clk_i) in_q <= in;

    // nextpnr takes every I/O register for a rising one, which errs on the safe side only before a
    // falling one. The last register lets both stay by the pin, as they have half a cycle each.
    always_ff @(negedge clk_i) falling_q <= in_q;
    always_ff @(posedge clk_i) data_o[pin] <= falling_q;
  end

endmodule
