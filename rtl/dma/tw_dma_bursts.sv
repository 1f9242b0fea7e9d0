// Gathers the beats of passing groups into bursts, and queues them. A burst ends with its row, at a
// 4 KiB boundary, or after BurstBeats.
module tw_dma_bursts
  import tw_dma_pkg::*;
(
    input logic clk_i,
    input logic flush_i,

    // From the splitter
    input  logic       group_valid_i,
    input  dma_group_t group_i,
    output logic       room_o,         // for the groups of this cycle and the next two
    output logic       ended_o,        // the group of the cycle before ended a burst

    // The oldest burst, which pop_i takes
    output logic       valid_o,
    output dma_burst_t burst_o,
    input  logic       pop_i
);

  logic [$clog2(BurstBeats)-1:0] beats_q;  // before this one
  dma_burst_t burst_q;
  logic beat_ends, burst_ends;

  assign beat_ends  = group_valid_i && group_i.place.ends_beat;
  assign burst_ends = beat_ends && (!group_i.allows_burst || beats_q == '1);

  always_ff @(posedge clk_i) begin
    if (flush_i || burst_ends) beats_q <= '0;
    else if (beat_ends) beats_q <= beats_q + 1'b1;
    if (beats_q == '0) burst_q.beat <= group_i.beat;
    burst_q.beats_m1 <= beats_q;
    burst_q.ends_transfer <= group_i.ends_transfer;
    ended_o <= !flush_i && burst_ends;
  end

  tw_fifo #(
      .Width ($bits(dma_burst_t)),
      .Depth (16),
      .Margin(4)
  ) u_bursts (
      .clk_i,
      .clear_i(flush_i),
      .push_i (ended_o),
      .data_i (burst_q),
      .room_o,
      .valid_o,
      .data_o (burst_o),
      .pop_i
  );

  logic unused_group;
  assign unused_group = ^group_i;

endmodule
