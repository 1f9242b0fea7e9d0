// The AXI4 master: starts bursts, sends write data, and follows the responses. The unpacker takes
// the read data.
//
// - A write starts only when all its beats are in the buffer, so it always runs to its end.
// - After an error response, and during flush_i, nothing new starts. The caller holds flush_i up to a
//   cycle with quiet_o, and for the cycle after a reset.
module tw_dma_bus
  import tw_axi_pkg::*;
  import tw_dma_pkg::*;
#(
    parameter int unsigned InFlight    = 16,             // bursts; most memories take fewer
    parameter int unsigned BufferBeats = 2 * BurstBeats  // one burst fills while another drains
) (
    input logic clk_i,
    input logic rst_ni,

    // The course of the transfers
    input  logic flush_i,
    input  logic store_i,
    output logic quiet_o,
    output logic fault_o,           // from the cycle after an error response until flush_i
    output logic store_finished_o,
    output logic read_beat_o,
    output logic write_beat_o,

    // The queue of planned bursts
    input  logic       burst_valid_i,
    input  dma_burst_t burst_i,
    output logic       burst_pop_o,

    // Write data, from the merger
    input  logic      beat_push_i,
    input  dma_beat_t beat_i,
    output logic      beat_room_o,  // for four beats

    // The bus, whose read data the unpacker takes when it says read_ready_i
    input  logic     read_ready_i,
    output axi_req_t axi_o,
    /* verilator lint_off UNUSEDSIGNAL */
    input  axi_rsp_t axi_i
    /* verilator lint_on UNUSEDSIGNAL */
);

  // Addresses. A burst is chosen in one cycle and leaves the queue in the next.
  logic offering, flight_room, write_whole, start, start_write, awvalid_q, arvalid_q;
  dma_burst_t burst_q;

  assign offering = awvalid_q || arvalid_q;
  assign start = burst_pop_o && !flush_i;
  assign start_write = start && store_i;

  always_ff @(posedge clk_i) begin
    if (!rst_ni) begin
      {burst_pop_o, awvalid_q, arvalid_q} <= '0;
    end else begin
      burst_pop_o <= burst_valid_i && !burst_pop_o && flight_room && (!store_i || write_whole) &&
          !flush_i && !fault_o && !(awvalid_q && !axi_i.awready) &&
          !(arvalid_q && !axi_i.arready);
      awvalid_q <= start_write || (awvalid_q && !axi_i.awready);
      arvalid_q <= (start && !store_i) || (arvalid_q && !axi_i.arready);
    end
    if (!offering) burst_q <= burst_i;
  end

  // Write data
  logic sending, write_beat, beat_valid;
  dma_beat_t beat;

  assign write_beat = sending && axi_i.wready;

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
      .valid_o(beat_valid),
      .data_o (beat),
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
      .down_i (write_beat && beat.last),
      .any_o  (sending)
  );

  // Responses
  logic read_beat, answered_q, written_q, in_flight, ends_transfer, flight_valid;

  assign read_beat = axi_i.r.valid && read_ready_i;
  assign quiet_o = !in_flight;
  assign store_finished_o = written_q && ends_transfer && !fault_o;

  always_ff @(posedge clk_i) begin
    answered_q <= rst_ni && (axi_i.b.valid || (read_beat && axi_i.r.last));
    written_q <= rst_ni && axi_i.b.valid;
    read_beat_o <= rst_ni && read_beat;
    write_beat_o <= rst_ni && write_beat;
    fault_o <= !flush_i && (fault_o || (axi_i.b.valid && axi_i.b.resp != AXI_OKAY) ||
                            (read_beat && axi_i.r.resp != AXI_OKAY));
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
      .data_i (burst_i.ends_transfer),
      .room_o (flight_room),
      .valid_o(flight_valid),
      .data_o (ends_transfer),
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

  assign axi_o = '{
          aw: axi_burst(awvalid_q, burst_q.beat, 8'(burst_q.beats_m1)),
          w: '{valid: sending, data: beat.data, strb: beat.strobe, last: beat.last},
          bready: 1'b1,
          ar: axi_burst(arvalid_q, burst_q.beat, 8'(burst_q.beats_m1)),
          rready: read_ready_i
      };

  logic unused;
  assign unused = ^{burst_q.ends_transfer, beat_valid, flight_valid};

`ifndef SYNTHESIS
  assert property (@(posedge clk_i) rst_ni && sending |-> beat_valid)
  else $error("a write has started without its data");
  assert property (@(posedge clk_i) rst_ni && answered_q |-> flight_valid)
  else $error("memory answered a burst that nobody asked for");
  assert property (@(posedge clk_i) rst_ni && flush_i && !quiet_o |=> flush_i)
  else $error("the flush ended before the bus was quiet");
`endif

endmodule
