// Twistor on the ULX3S: the core, the SDRAM behind its master, and a serial link to its host.
module tw_ulx3s #(
    parameter int Side         = 8,
    parameter int ClocksPerBit = 20  // 3 Mbaud
) (
    input  logic       clk_25mhz_i,
    input  logic       button_ni,     // resets
    input  logic       serial_i,
    output logic       serial_o,
    output logic [1:0] led_o,         // the core's interrupt, and running
    output logic       wifi_gpio0_o,  // high, so that the board's ESP32 leaves the FPGA alone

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

  import tw_isa_pkg::HostAddrBits;

  logic clk, rst_n;

  tw_ulx3s_clocks u_clocks (
      .clk_25mhz_i,
      .button_ni,
      .clk_o (clk),
      .rst_no(rst_n)
  );

  assign {wifi_gpio0_o, led_o[0], sdram_cke_o} = {1'b1, rst_n, 1'b1};

  // The link's words go to memory, or to the core's AXI4-Lite port.

  logic access, write, to_memory, memory_done, memory_error;
  logic [31:0] address, wdata, memory_rdata, host_rdata;
  logic host_writes_q, host_reads_q, host_awready, host_arready, host_bvalid, host_rvalid;
  logic [1:0] host_bresp, host_rresp;
  logic unused_wready;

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
      .done_i     (memory_done || host_bvalid || host_rvalid),
      .rdata_i    (to_memory ? memory_rdata : host_rdata),
      .error_i    (to_memory ? memory_error : (write ? host_bresp : host_rresp) != '0)
  );

  // The core takes an address and its data together.
  always_ff @(posedge clk) begin
    host_writes_q <= rst_n && ((access && !to_memory && write) || (host_writes_q && !host_awready));
    host_reads_q <= rst_n && ((access && !to_memory && !write) || (host_reads_q && !host_arready));
  end

  logic awvalid, awready, wvalid, wready, wlast, bvalid, bready, arvalid, arready, rvalid, rready, rlast;
  logic [31:0] awaddr, araddr;
  logic [63:0] bus_wdata, bus_rdata;
  logic [7:0] wstrb, arlen, unused_awlen;
  logic [1:0] bresp, rresp, unused_awburst, unused_arburst;
  logic [2:0] unused_awsize, unused_arsize;

  tw_core #(.Side(Side)) u_core (
      .clk_i           (clk),
      .rst_ni          (rst_n),
      .irq_o           (led_o[1]),
      .s_axil_awaddr_i (address[HostAddrBits-1:0]),
      .s_axil_awvalid_i(host_writes_q),
      .s_axil_awready_o(host_awready),
      .s_axil_wdata_i  (wdata),
      .s_axil_wstrb_i  (4'hf),
      .s_axil_wvalid_i (host_writes_q),
      .s_axil_wready_o (unused_wready),
      .s_axil_bresp_o  (host_bresp),
      .s_axil_bvalid_o (host_bvalid),
      .s_axil_bready_i (1'b1),
      .s_axil_araddr_i (address[HostAddrBits-1:0]),
      .s_axil_arvalid_i(host_reads_q),
      .s_axil_arready_o(host_arready),
      .s_axil_rdata_o  (host_rdata),
      .s_axil_rresp_o  (host_rresp),
      .s_axil_rvalid_o (host_rvalid),
      .s_axil_rready_i (1'b1),
      .m_axi_awvalid_o (awvalid),
      .m_axi_awready_i (awready),
      .m_axi_awaddr_o  (awaddr),
      .m_axi_awlen_o   (unused_awlen),
      .m_axi_awsize_o  (unused_awsize),
      .m_axi_awburst_o (unused_awburst),
      .m_axi_wvalid_o  (wvalid),
      .m_axi_wready_i  (wready),
      .m_axi_wdata_o   (bus_wdata),
      .m_axi_wstrb_o   (wstrb),
      .m_axi_wlast_o   (wlast),
      .m_axi_bvalid_i  (bvalid),
      .m_axi_bready_o  (bready),
      .m_axi_bresp_i   (bresp),
      .m_axi_arvalid_o (arvalid),
      .m_axi_arready_i (arready),
      .m_axi_araddr_o  (araddr),
      .m_axi_arlen_o   (arlen),
      .m_axi_arsize_o  (unused_arsize),
      .m_axi_arburst_o (unused_arburst),
      .m_axi_rvalid_i  (rvalid),
      .m_axi_rready_o  (rready),
      .m_axi_rdata_i   (bus_rdata),
      .m_axi_rresp_i   (rresp),
      .m_axi_rlast_i   (rlast)
  );

  logic beat_valid, beat_ready, beat_write, read_valid;
  logic [24:3] beat_address;
  logic [63:0] beat_wdata, beat_rdata;
  logic [7:0] beat_strobes;
  logic [2:0] beat_tag, read_tag;

  tw_sdram_port u_port (
      .clk_i         (clk),
      .rst_ni        (rst_n),
      .awvalid_i     (awvalid),
      .awready_o     (awready),
      .awaddr_i      (awaddr),
      .wvalid_i      (wvalid),
      .wready_o      (wready),
      .wdata_i       (bus_wdata),
      .wstrb_i       (wstrb),
      .wlast_i       (wlast),
      .bvalid_o      (bvalid),
      .bready_i      (bready),
      .bresp_o       (bresp),
      .arvalid_i     (arvalid),
      .arready_o     (arready),
      .araddr_i      (araddr),
      .arlen_i       (arlen),
      .rvalid_o      (rvalid),
      .rready_i      (rready),
      .rdata_o       (bus_rdata),
      .rresp_o       (rresp),
      .rlast_o       (rlast),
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
