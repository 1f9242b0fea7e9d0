// Twistor on the ULX3S: the core, the SDRAM behind its master, and a serial link to its host.
module tw_ulx3s
  import tw_isa_pkg::HostAddrBits;
  import tw_axi_pkg::*;
#(
    parameter int Side         = 8,
    parameter int LocalWords   = 2048,
    parameter int ControlWords = 4096,
    parameter int DataBytes    = 16384,
    parameter int TableWords   = 1024,
    parameter int ClocksPerBit = 20  // 3 Mbaud
) (
    input  logic       clk_25mhz_i,
    input  logic       button_ni,     // resets
    input  logic       serial_i,
    output logic       serial_o,
    output logic [1:0] led_o,         // the core's interrupt, and running
    output logic [1:0] wifi_gpio0_o,  // high on either site, so that the ESP32 leaves the FPGA alone

    output logic        sdram_clk_o,
    output logic        sdram_cke_o,
    output logic        sdram_cs_no,
    output logic        sdram_ras_no,
    output logic        sdram_cas_no,
    output logic        sdram_we_no,
    output logic [ 1:0] sdram_ba_o,
    output logic [12:0] sdram_a_o,
    output logic [ 1:0] sdram_dqm_o,
    inout  wire  [15:0] sdram_dq_io
);

  logic clk, rst_n;

  tw_ulx3s_clocks u_clocks (
      .clk_25mhz_i,
      .button_ni,
      .clk_o (clk),
      .rst_no(rst_n)
  );

  assign {wifi_gpio0_o, led_o[0], sdram_cke_o} = {2'b11, rst_n, 1'b1};

  // The link's words go to memory, or to the core's AXI4-Lite port.

  logic access, write, to_memory, memory_done, memory_error;
  logic [31:0] address, wdata, memory_rdata;
  logic host_writes_q, host_reads_q;
  axil_req_t host_request;
  /* verilator lint_off UNUSEDSIGNAL */  // The core takes an address and its data together.
  axil_rsp_t host;
  /* verilator lint_on UNUSEDSIGNAL */

  tw_link #(.ClocksPerBit(ClocksPerBit)) u_link (
      .clk_i      (clk),
      .rst_ni     (rst_n),
      .line_i     (serial_i),
      .line_o     (serial_o),
      .access_o   (access),
      .write_o    (write),
      .to_memory_o(to_memory),
      .address_o  (address),
      .wdata_o    (wdata),
      .done_i     (memory_done || host.b.valid || host.r.valid),
      .rdata_i    (to_memory ? memory_rdata : host.r.data),
      .error_i    (to_memory ? memory_error : (write ? host.b.resp : host.r.resp) != AXI_OKAY)
  );

  always_ff @(posedge clk) begin
    host_writes_q <= rst_n && ((access && !to_memory && write) || (host_writes_q && !host.awready));
    host_reads_q <= rst_n && ((access && !to_memory && !write) || (host_reads_q && !host.arready));
  end

  assign host_request = '{
          aw: '{valid: host_writes_q, addr: address[HostAddrBits-1:0]},
          w: '{valid: host_writes_q, data: wdata, strb: '1},
          bready: 1'b1,
          ar: '{valid: host_reads_q, addr: address[HostAddrBits-1:0]},
          rready: 1'b1
      };

  axi_req_t memory_request;
  axi_rsp_t memory_response;

  tw_core #(
      .Side        (Side),
      .LocalWords  (LocalWords),
      .ControlWords(ControlWords),
      .DataBytes   (DataBytes),
      .TableWords  (TableWords)
  ) u_core (
      .clk_i (clk),
      .rst_ni(rst_n),
      .irq_o (led_o[1]),
      .axil_i(host_request),
      .axil_o(host),
      .axi_o (memory_request),
      .axi_i (memory_response)
  );

  logic beat_valid, beat_ready, beat_write, read_valid;
  logic [24:3] beat_address;
  logic [63:0] beat_wdata, beat_rdata;
  logic [7:0] beat_strobes;
  logic [2:0] beat_tag, read_tag;

  tw_sdram_port u_port (
      .clk_i         (clk),
      .rst_ni        (rst_n),
      .axi_i         (memory_request),
      .axi_o         (memory_response),
      .word_access_i (access && to_memory),
      .word_write_i  (write),
      .word_address_i(address),
      .word_wdata_i  (wdata),
      .word_done_o   (memory_done),
      .word_rdata_o  (memory_rdata),
      .word_error_o  (memory_error),
      .valid_o       (beat_valid),
      .ready_i       (beat_ready),
      .write_o       (beat_write),
      .address_o     (beat_address),
      .wdata_o       (beat_wdata),
      .strobes_o     (beat_strobes),
      .tag_o         (beat_tag),
      .read_valid_i  (read_valid),
      .rdata_i       (beat_rdata),
      .tag_i         (read_tag)
  );

  logic drive;
  logic [2:0] command_n;
  logic [1:0] bank, mask;
  logic [12:0] row_or_column;
  logic [15:0] data_out, data_in;

  tw_sdram #(.TagBits(3)) u_sdram (
      .clk_i       (clk),
      .rst_ni      (rst_n),
      .valid_i     (beat_valid),
      .ready_o     (beat_ready),
      .write_i     (beat_write),
      .address_i   (beat_address),
      .wdata_i     (beat_wdata),
      .strobes_i   (beat_strobes),
      .tag_i       (beat_tag),
      .read_valid_o(read_valid),
      .rdata_o     (beat_rdata),
      .tag_o       (read_tag),
      .command_no  (command_n),
      .bank_o      (bank),
      .address_o   (row_or_column),
      .mask_o      (mask),
      .data_o      (data_out),
      .drive_o     (drive),
      .data_i      (data_in)
  );

  tw_ulx3s_sdram_pins u_pins (
      .clk_i     (clk),
      .command_ni({!rst_n, command_n}),
      .bank_i    (bank),
      .address_i (row_or_column),
      .mask_i    (mask),
      .data_i    (data_out),
      .drive_i   (drive),
      .data_o    (data_in),
      .clk_o     (sdram_clk_o),
      .command_no({sdram_cs_no, sdram_ras_no, sdram_cas_no, sdram_we_no}),
      .bank_o    (sdram_ba_o),
      .address_o (sdram_a_o),
      .mask_o    (sdram_dqm_o),
      .data_io   (sdram_dq_io)
  );

endmodule
