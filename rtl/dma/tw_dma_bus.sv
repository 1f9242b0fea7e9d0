// The AXI4 master: starts bursts, sends write data, and follows the responses. The unpacker takes
// the read data.
//
// - A write starts only when all its beats are in the buffer, so it always runs to its end.
// - After an error response, and during flush_i, nothing new starts. The caller holds flush_i up to a
//   cycle with quiet_o, and for the cycle after a reset.
module tw_dma_bus
  import tw_dma_pkg::*;
#(
    parameter int unsigned InFlight    = 16,             // bursts; most memories take fewer
    parameter int unsigned BufferBeats = 2 * BurstBeats  // one burst fills while another drains
) (
    input logic clk_i,
    input logic rst_ni,

    input  logic flush_i,
    input  logic store_i,
    output logic quiet_o,
    output logic fault_o,           // from the cycle after an error response until flush_i
    output logic store_finished_o,
    output logic read_beat_o,
    output logic write_beat_o,

    input  logic       burst_valid_i,
    input  dma_burst_t burst_i,
    output logic       burst_pop_o,

    input  logic      beat_push_i,
    input  dma_beat_t beat_i,
    output logic      beat_room_o,  // for four beats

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
    input  logic [ 1:0] m_axi_bresp_i,
    output logic        m_axi_arvalid_o,
    input  logic        m_axi_arready_i,
    output logic [31:0] m_axi_araddr_o,
    output logic [ 7:0] m_axi_arlen_o,
    output logic [ 2:0] m_axi_arsize_o,
    output logic [ 1:0] m_axi_arburst_o,
    input  logic        m_axi_rvalid_i,
    input  logic        m_axi_rready_i,
    input  logic [ 1:0] m_axi_rresp_i,
    input  logic        m_axi_rlast_i
);

  localparam logic [2:0] EightBytes = 3'd3;
  localparam logic [1:0] Incrementing = 2'd1;
  localparam logic [1:0] Okay = 2'd0;

  // Addresses. A burst is chosen in one cycle and leaves the queue in the next.
  logic offering, flight_room, write_whole, start, start_write;
  dma_burst_t burst_q;

  assign offering = m_axi_awvalid_o || m_axi_arvalid_o;
  assign start = burst_pop_o && !flush_i;
  assign start_write = start && store_i;

  always_ff @(posedge clk_i) begin
    if (!rst_ni) begin
      {burst_pop_o, m_axi_awvalid_o, m_axi_arvalid_o} <= '0;
    end else begin
      burst_pop_o <= burst_valid_i && !burst_pop_o && flight_room && (!store_i || write_whole) &&
          !flush_i && !fault_o && !(m_axi_awvalid_o && !m_axi_awready_i) &&
          !(m_axi_arvalid_o && !m_axi_arready_i);
      m_axi_awvalid_o <= start_write || (m_axi_awvalid_o && !m_axi_awready_i);
      m_axi_arvalid_o <= (start && !store_i) || (m_axi_arvalid_o && !m_axi_arready_i);
    end
    if (!offering) burst_q <= burst_i;
  end

  assign m_axi_awaddr_o = {burst_q.beat, 3'd0};
  assign m_axi_awlen_o = 8'(burst_q.beats_m1);
  assign m_axi_awsize_o = EightBytes;
  assign m_axi_awburst_o = Incrementing;
  assign m_axi_araddr_o = m_axi_awaddr_o;
  assign m_axi_arlen_o = m_axi_awlen_o;
  assign m_axi_arsize_o = EightBytes;
  assign m_axi_arburst_o = Incrementing;

  // Write data
  logic write_beat, unused_beat_valid;

  assign write_beat = m_axi_wvalid_o && m_axi_wready_i;

  tw_fifo #(
      .Width ($bits(dma_beat_t)),
      .Depth (BufferBeats),
      .Margin(4)
  ) u_beats (
      .clk_i,
      .clear_i(flush_i && quiet_o),
      .push_i (beat_push_i),
      .data_i (beat_i),
      .room_o (beat_room_o),
      .valid_o(unused_beat_valid),
      .data_o ({m_axi_wlast_o, m_axi_wstrb_o, m_axi_wdata_o}),
      .pop_i  (write_beat)
  );

  tw_tally #(
      .Bits($clog2(BufferBeats) + 1)
  ) u_whole (
      .clk_i,
      .clear_i(flush_i),
      .up_i   (beat_push_i && beat_i.last),
      .down_i (start_write),
      .any_o  (write_whole)
  );

  tw_tally #(
      .Bits($clog2(InFlight) + 1)
  ) u_sending (
      .clk_i,
      .clear_i(!rst_ni),
      .up_i   (start_write),
      .down_i (write_beat && m_axi_wlast_o),
      .any_o  (m_axi_wvalid_o)
  );

  // Responses
  logic read_beat, answered_q, written_q, in_flight, ends_command, unused_flight_valid;

  assign read_beat = m_axi_rvalid_i && m_axi_rready_i;
  assign m_axi_bready_o = 1'b1;
  assign quiet_o = !in_flight;
  assign store_finished_o = written_q && ends_command && !fault_o;

  always_ff @(posedge clk_i) begin
    answered_q <= rst_ni && (m_axi_bvalid_i || (read_beat && m_axi_rlast_i));
    written_q <= rst_ni && m_axi_bvalid_i;
    read_beat_o <= rst_ni && read_beat;
    write_beat_o <= rst_ni && write_beat;
    fault_o <= !flush_i && (fault_o || (m_axi_bvalid_i && m_axi_bresp_i != Okay) ||
                            (read_beat && m_axi_rresp_i != Okay));
  end

  // The queue's output register holds one more than its depth.
  tw_fifo #(
      .Width (1),
      .Depth (InFlight),
      .Margin(2)
  ) u_flight (
      .clk_i,
      .clear_i(!rst_ni),
      .push_i (start),
      .data_i (burst_i.ends_command),
      .room_o (flight_room),
      .valid_o(unused_flight_valid),
      .data_o (ends_command),
      .pop_i  (answered_q)
  );

  tw_tally #(
      .Bits($clog2(InFlight) + 1)
  ) u_in_flight (
      .clk_i,
      .clear_i(!rst_ni),
      .up_i   (start),
      .down_i (answered_q),
      .any_o  (in_flight)
  );

  logic unused_burst;
  assign unused_burst = burst_q.ends_command;

endmodule
