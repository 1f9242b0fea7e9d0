// Captures AXI4-Stream video of 8-bit pixels into two buffers in turn. docs/integrate/video.md describes it.
//
// A camera cannot wait, so the stream is always ready. Pixels that find the queue full are lost, and
// the next one says so.
module tw_video
  import tw_isa_pkg::HostAddrBits;
  import tw_axi_pkg::*;
(
    input  logic clk_i,
    input  logic rst_ni,
    output logic irq_o,

    // The camera, on its own clock: tuser starts a frame, and tlast ends a line
    input  logic        pixel_clk_i,
    input  logic        pixel_rst_ni,
    input  logic [ 7:0] s_axis_tdata_i,
    input  logic        s_axis_tuser_i,
    input  logic        s_axis_tlast_i,
    input  logic        s_axis_tvalid_i,
    output logic        s_axis_tready_o,

    // From the host
    input  axil_req_t axil_i,
    output axil_rsp_t axil_o,

    // To external memory, which it only writes
    output axi_req_t axi_o,
    input  axi_rsp_t axi_i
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
      .axi_o,
      .axi_i
  );

  logic request, write, partial, error;
  logic [HostAddrBits-1:0] address;
  logic [31:0] wdata, rdata;

  tw_axil_port #(.Latency(2)) u_port (
      .clk_i,
      .rst_ni,
      .axil_i,
      .axil_o,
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
      .address_i(address[11:0]),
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

  logic unused_address;
  assign unused_address = ^address[HostAddrBits-1:12];

endmodule
