// Captures AXI4-Stream video of 8-bit pixels into two buffers in turn. docs/video.md describes it.
//
// A camera cannot wait, so the stream is always ready. Pixels that find the queue full are lost, and
// the next one says so.
module tw_video (
    input  logic clk_i,
    input  logic rst_ni,
    output logic irq_o,

    input  logic        pixel_clk_i,
    input  logic        pixel_rst_ni,
    input  logic [ 7:0] s_axis_tdata_i,
    input  logic        s_axis_tuser_i,
    input  logic        s_axis_tlast_i,
    input  logic        s_axis_tvalid_i,
    output logic        s_axis_tready_o,

    input  logic [11:0] s_axil_awaddr_i,
    input  logic        s_axil_awvalid_i,
    output logic        s_axil_awready_o,
    input  logic [31:0] s_axil_wdata_i,
    input  logic [ 3:0] s_axil_wstrb_i,
    input  logic        s_axil_wvalid_i,
    output logic        s_axil_wready_o,
    output logic [ 1:0] s_axil_bresp_o,
    output logic        s_axil_bvalid_o,
    input  logic        s_axil_bready_i,
    input  logic [11:0] s_axil_araddr_i,
    input  logic        s_axil_arvalid_i,
    output logic        s_axil_arready_o,
    output logic [31:0] s_axil_rdata_o,
    output logic [ 1:0] s_axil_rresp_o,
    output logic        s_axil_rvalid_o,
    input  logic        s_axil_rready_i,

    output logic        m_axi_awvalid_o,
    input  logic        m_axi_awready_i,
    output logic [31:0] m_axi_awaddr_o,
    output logic [ 7:0] m_axi_awlen_o,
    output logic [ 2:0] m_axi_awsize_o,
    output logic [ 1:0] m_axi_awburst_o,
    output logic        m_axi_wvalid_o,
    input  logic        m_axi_wready_i,
    output logic [63:0] m_axi_wdata_o,
    output logic [ 7:0] m_axi_wstrb_o,
    output logic        m_axi_wlast_o,
    input  logic        m_axi_bvalid_i,
    output logic        m_axi_bready_o,
    input  logic [ 1:0] m_axi_bresp_i
);

  logic full, lost_q, valid, pop, follows_loss, starts_frame, ends_line;
  logic [7:0] pixel;

  assign s_axis_tready_o = 1'b1;

  always_ff @(posedge pixel_clk_i) begin
    if (!pixel_rst_ni) lost_q <= 1'b0;
    else if (s_axis_tvalid_i) lost_q <= full;
  end

  tw_crossing_fifo #(.Width(11)) u_pixels (
      .write_clk_i (pixel_clk_i),
      .write_rst_ni(pixel_rst_ni),
      .push_i      (s_axis_tvalid_i),
      .data_i      ({lost_q, s_axis_tuser_i, s_axis_tlast_i, s_axis_tdata_i}),
      .full_o      (full),
      .read_clk_i  (clk_i),
      .read_rst_ni (rst_ni),
      .valid_o     (valid),
      .data_o      ({follows_loss, starts_frame, ends_line, pixel}),
      .pop_i       (pop)
  );

  logic enable, release_frame, oldest, active, filling, open, push, close;
  logic writer_ready, writer_idle, writer_error;
  logic [3:0] events;
  logic [15:0] width, height;
  logic [31:0] number;
  logic [31:7] buffers[2];

  tw_video_frames u_frames (
      .clk_i,
      .rst_ni,
      .enable_i      (enable),
      .width_i       (width),
      .height_i      (height),
      .valid_i       (valid),
      .starts_frame_i(starts_frame),
      .ends_line_i   (ends_line),
      .follows_loss_i(follows_loss),
      .pop_o         (pop),
      .writer_ready_i(writer_ready),
      .writer_idle_i (writer_idle),
      .writer_error_i(writer_error),
      .open_o        (open),
      .push_o        (push),
      .close_o       (close),
      .filling_o     (filling),
      .ready_o       (irq_o),
      .oldest_o      (oldest),
      .number_o      (number),
      .release_i     (release_frame),
      .active_o      (active),
      .short_o       (events[0]),
      .long_o        (events[1]),
      .dropped_o     (events[2]),
      .failed_o      (events[3])
  );

  tw_video_writer u_writer (
      .clk_i,
      .rst_ni,
      .ready_o  (writer_ready),
      .open_i   (open),
      .address_i(buffers[filling]),
      .push_i   (push),
      .pixel_i  (pixel),
      .close_i  (close),
      .idle_o   (writer_idle),
      .error_o  (writer_error),
      .awvalid_o(m_axi_awvalid_o),
      .awready_i(m_axi_awready_i),
      .awaddr_o (m_axi_awaddr_o),
      .wvalid_o (m_axi_wvalid_o),
      .wready_i (m_axi_wready_i),
      .wdata_o  (m_axi_wdata_o),
      .wstrb_o  (m_axi_wstrb_o),
      .wlast_o  (m_axi_wlast_o),
      .bvalid_i (m_axi_bvalid_i),
      .bresp_i  (m_axi_bresp_i)
  );

  // Incrementing bursts of 16 beats of 8 bytes
  assign {m_axi_awburst_o, m_axi_awlen_o, m_axi_awsize_o, m_axi_bready_o} = {2'd1, 8'd15, 3'd3, 1'b1};

  logic request, write, partial, error;
  logic [11:0] address;
  logic [31:0] wdata, rdata;

  tw_axil_port #(.AddressBits(12), .Latency(2)) u_port (
      .clk_i,
      .rst_ni,
      .awaddr_i (s_axil_awaddr_i),
      .awvalid_i(s_axil_awvalid_i),
      .awready_o(s_axil_awready_o),
      .wdata_i  (s_axil_wdata_i),
      .wstrb_i  (s_axil_wstrb_i),
      .wvalid_i (s_axil_wvalid_i),
      .wready_o (s_axil_wready_o),
      .bresp_o  (s_axil_bresp_o),
      .bvalid_o (s_axil_bvalid_o),
      .bready_i (s_axil_bready_i),
      .araddr_i (s_axil_araddr_i),
      .arvalid_i(s_axil_arvalid_i),
      .arready_o(s_axil_arready_o),
      .rdata_o  (s_axil_rdata_o),
      .rresp_o  (s_axil_rresp_o),
      .rvalid_o (s_axil_rvalid_o),
      .rready_i (s_axil_rready_i),
      .request_o(request),
      .write_o  (write),
      .partial_o(partial),
      .address_o(address),
      .wdata_o  (wdata),
      .rdata_i  (rdata),
      .error_i  (error)
  );

  tw_video_registers u_registers (
      .clk_i,
      .rst_ni,
      .request_i(request),
      .write_i  (write),
      .partial_i(partial),
      .address_i(address),
      .wdata_i  (wdata),
      .rdata_o  (rdata),
      .error_o  (error),
      .enable_o (enable),
      .width_o  (width),
      .height_o (height),
      .buffers_o(buffers),
      .release_o(release_frame),
      .ready_i  (irq_o),
      .oldest_i (oldest),
      .active_i (active),
      .number_i (number),
      .events_i (events)
  );

endmodule
