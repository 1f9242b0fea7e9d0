// Takes read beats as the routes ask for them, widens bytes to words, and hands each group to its
// lanes, which always have room. During flush_i it takes every beat and drops it.
module tw_dma_unpacker
  import tw_dma_pkg::*;
(
    input logic clk_i,
    input logic flush_i,

    // The oldest route, which route_ready_o takes
    input  logic       route_valid_i,
    input  dma_route_t route_i,
    output logic       route_ready_o,

    // The bus's read data
    input  logic            beat_valid_i,
    input  logic [7:0][7:0] beat_i,
    output logic            beat_ready_o,
    input  logic            page_wants_i,  // a beat in the next cycle, which is ignored here
    input  logic            fault_i,       // drops the beat of the cycle before

    // Pushes into the lanes
    output logic       [Lanes-1:0] push_o,
    output dma_words_t             words_o
);

  // First stage: a group waits for its beat, unless it shares the last one.
  logic waits_d, waits_q;
  logic [Lanes-1:0] waiting_lanes_q;
  logic waiting_bytes_q, waiting_upper_q;

  assign route_ready_o = !waits_q || beat_valid_i;
  assign waits_d = !route_ready_o || (route_valid_i && route_i.place.starts_beat);

  always_ff @(posedge clk_i) begin
    waits_q <= !flush_i && waits_d;
    beat_ready_o <= flush_i || waits_d || page_wants_i;
    if (route_ready_o) begin
      waiting_lanes_q <= route_valid_i ? route_i.lanes : '0;
      waiting_bytes_q <= route_i.place.bytes;
      waiting_upper_q <= route_i.place.upper;
    end
    if (flush_i) waiting_lanes_q <= '0;
  end

  // Second stage: the group and its beat.
  logic [7:0][7:0] beat_q;
  logic [Lanes-1:0] lanes_q;
  logic bytes_q, upper_q;

  always_ff @(posedge clk_i) begin
    if (waits_q) beat_q <= beat_i;
    lanes_q <= route_ready_o && !flush_i ? waiting_lanes_q : '0;
    bytes_q <= waiting_bytes_q;
    upper_q <= waiting_upper_q;

    push_o <= flush_i || fault_i ? '0 : lanes_q;
    for (int i = 0; i < GroupSize; i++) begin
      words_o[i] <= bytes_q ? {8'd0, upper_q ? beat_q[GroupSize+i] : beat_q[i]} : beat_q[2*i+:2];
    end
  end

  logic unused_route;
  assign unused_route = ^route_i;

endmodule
