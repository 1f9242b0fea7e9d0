// Deals each group out to the lanes, two cycles later: a segment for every lane that has a part in
// it, and a route that says which lanes those are. The last group of a load reaches all lanes.
module tw_dma_dealer
  import tw_dma_pkg::*;
(
    input logic clk_i,
    input logic flush_i,
    input logic store_i,

    // From the splitter
    input logic       group_valid_i,
    input dma_group_t group_i,
    input logic       burst_ended_i,  // by the group of the cycle before

    // Pushes into the queues of routes and of segments
    output logic                       route_valid_o,
    output dma_route_t                 route_o,
    output logic           [Lanes-1:0] segment_valid_o,
    output dma_segment_t   [Lanes-1:0] segment_o,
    output dma_row_start_t [Lanes-1:0] row_start_o
);

  // First cycle: every start of a run moves on to the next lane.
  logic valid_q;
  dma_group_t group_q;
  dma_lane_t [GroupSize-1:0] lane_d, lane_q;

  always_comb begin
    dma_lane_t lane;
    lane = group_i.starts_row ? dma_lane_t'(group_i.pe) - 1'b1 : lane_q[GroupSize-1];
    for (int position = 0; position < GroupSize; position++) begin
      // Gates rather than a sum, which would become a chain of carry cells.
      lane ^= {lane[0], 1'b1} & {2{group_i.starts_run[position]}};
      lane_d[position] = lane;
    end
  end

  always_ff @(posedge clk_i) begin
    valid_q <= !flush_i && group_valid_i;
    group_q <= group_i;
    if (group_valid_i) lane_q <= lane_d;
  end

  // Second cycle: each lane picks its positions.
  logic ends_load;
  logic [Lanes-1:0] lanes;

  assign ends_load = group_q.ends_transfer && !store_i;

  for (genvar lane = 0; lane < Lanes; lane++) begin : gen_lane
    dma_mask_t mine;
    logic in_row_q, in_row, wrapped;

    for (genvar position = 0; position < GroupSize; position++) begin : gen_position
      assign mine[position] = group_q.place.present[position] && lane_q[position] == lane;
    end

    assign lanes[lane] = mine != '0;
    assign in_row = in_row_q && !group_q.starts_row;
    assign wrapped = 3'(lane) < 3'(group_q.pe[1:0]);  // the row reaches it after the last lane

    always_ff @(posedge clk_i) begin
      if (valid_q) in_row_q <= in_row || lanes[lane];
      segment_valid_o[lane] <= !flush_i && valid_q && (lanes[lane] || ends_load);
      segment_o[lane] <= '{
          empty: !lanes[lane],
          first: mine[0] ? 2'd0 : mine[1] ? 2'd1 : mine[2] ? 2'd2 : 2'd3,
          last: mine[3] ? 2'd3 : mine[2] ? 2'd2 : mine[1] ? 2'd1 : mine[0] ? 2'd0 : 2'd3,
          starts_run: (mine & group_q.starts_run) != '0,
          starts_row: !in_row,
          ends_load: ends_load
      };
      row_start_o[lane] <= '{
          lane_pe: wrapped ? group_q.pe[7:2] + 1'b1 : group_q.pe[7:2],
          address: group_q.address
      };
    end
  end

  always_ff @(posedge clk_i) begin
    route_valid_o <= !flush_i && valid_q;
    route_o <= '{place: group_q.place, lane: lane_q, lanes: lanes, ends_burst: burst_ended_i};
  end

  logic unused_group;
  assign unused_group = ^{group_q.beat, group_q.allows_burst};

endmodule
