// The board's top with its data pins taken apart, for the SDRAM model in C++, and a faster serial line.
module tw_ulx3s_bench #(
    parameter int Side         = 8,
    parameter int LocalWords   = 2048,
    parameter int ControlWords = 4096,
    parameter int DataBytes    = 16384,
    parameter int TableWords   = 1024
) (
    input  logic        clk_i,
    input  logic        button_ni,
    input  logic        serial_i,
    output logic        serial_o,
    output logic [ 3:0] lights_o,
    output logic        sdram_clk_o,
    output logic        sdram_cke_o,
    output logic [ 3:0] sdram_command_no,  // CS, RAS, CAS, WE
    output logic [ 1:0] sdram_ba_o,
    output logic [12:0] sdram_a_o,
    output logic [ 1:0] sdram_dqm_o,
    output logic [15:0] sdram_dq_o,
    output logic        board_drives_o,
    input  logic [15:0] sdram_dq_i
);

  wire [15:0] dq;

  assign board_drives_o = !u_board.u_pins.g_data[0].floats_q;
  assign dq = board_drives_o ? 'z : sdram_dq_i;
  assign sdram_dq_o = dq;

  tw_ulx3s #(
      .Side        (Side),
      .LocalWords  (LocalWords),
      .ControlWords(ControlWords),
      .DataBytes   (DataBytes),
      .TableWords  (TableWords),
      .ClocksPerBit(4)
  ) u_board (
      .clk_25mhz_i (clk_i),
      .button_ni,
      .serial_i,
      .serial_o,
      .led_o       (lights_o[1:0]),
      .wifi_gpio0_o(lights_o[3:2]),
      .sdram_clk_o,
      .sdram_cke_o,
      .sdram_cs_no (sdram_command_no[3]),
      .sdram_ras_no(sdram_command_no[2]),
      .sdram_cas_no(sdram_command_no[1]),
      .sdram_we_no (sdram_command_no[0]),
      .sdram_ba_o,
      .sdram_a_o,
      .sdram_dqm_o,
      .sdram_dq_io (dq)
  );

endmodule
