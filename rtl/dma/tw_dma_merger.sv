// Collects each group of a store from its lanes, narrows words to bytes, and makes beats with strobes.
module tw_dma_merger
  import tw_dma_pkg::*;
(
    input logic clk_i,
    input logic flush_i,

    // The oldest route, which route_ready_o takes
    input  logic       route_valid_i,
    input  dma_route_t route_i,
    output logic       route_ready_o,

    // Each lane's oldest group
    input  logic       [Lanes-1:0] lane_valid_i,
    input  dma_words_t [Lanes-1:0] lane_words_i,
    output logic       [Lanes-1:0] lane_pop_o,    // the lanes that the group still lacks

    // Pushes into the buffer of write data
    input  logic      room_i,   // for four beats
    output logic      valid_o,
    output dma_beat_t beat_o
);

  // First stage: each lane delivers when it can, so that no lane's queue waits on another's.
  dma_route_t route_q;
  logic [Lanes-1:0] lacking;

  assign lacking = lane_pop_o & ~lane_valid_i;
  assign route_ready_o = lacking == '0 && room_i;

  always_ff @(posedge clk_i) begin
    if (lacking == '0) route_q <= route_i;
    lane_pop_o <= flush_i ? '0 : route_ready_o && route_valid_i ? route_i.lanes : lacking;
  end

  // Second stage: the whole group.
  logic whole_q, ends_burst_q;
  dma_place_t place_q;
  dma_words_t words_q;

  always_ff @(posedge clk_i) begin
    whole_q <= !flush_i && lane_pop_o != '0 && lacking == '0;
    place_q <= route_q.place;
    ends_burst_q <= route_q.ends_burst;
    for (int i = 0; i < GroupSize; i++) begin
      if (lane_pop_o[route_q.lane[i]]) words_q[i] <= lane_words_i[route_q.lane[i]][i];
    end
  end

  // Third stage: the beat. Bytes for its upper half leave the lower half as it is.
  for (genvar i = 0; i < 8; i++) begin : gen_byte
    localparam bit Upper = i >= GroupSize;

    logic kept;
    assign kept = !Upper && !place_q.starts_beat;

    always_ff @(posedge clk_i) begin
      if (whole_q && !kept) begin
        beat_o.data[i] <= place_q.bytes ? words_q[i%GroupSize][7:0] : words_q[i/2][8*(i%2)+:8];
        beat_o.strobe[i] <= place_q.bytes ? place_q.upper == Upper && place_q.present[i%GroupSize]
                                          : place_q.present[i/2];
      end
    end
  end

  always_ff @(posedge clk_i) begin
    valid_o <= !flush_i && whole_q && place_q.ends_beat;
    beat_o.last <= ends_burst_q;
  end

  logic unused_route;
  assign unused_route = ^route_q.lanes;

endmodule
