// Packs pixels into bursts of 128 bytes, and writes them. A burst is offered only once it is whole.
//
// `open_i` sets the address. `close_i` fills the last burst with beats that write nothing. Both, and
// `push_i`, need `ready_o`; `open_i` may come with the first pixel.
module tw_video_writer
  import tw_axi_pkg::*;
(
    input logic clk_i,
    input logic rst_ni,

    // The pixels of a frame
    output logic        ready_o,
    input  logic        open_i,
    input  logic [31:7] address_i,
    input  logic        push_i,
    input  logic [ 7:0] pixel_i,
    input  logic        close_i,
    output logic        idle_o,     // all that was closed has been answered
    output logic        error_o,    // a pulse

    // The bus
    output axi_req_t axi_o,
    /* verilator lint_off UNUSEDSIGNAL */  // Nothing is read.
    input  axi_rsp_t axi_i
    /* verilator lint_on UNUSEDSIGNAL */
);

  localparam int MostBursts = 8;

  logic [31:7] address_q, burst_address_q, next_burst;
  logic [6:0] place_q;  // in the burst
  logic [7:0][7:0] data_q;
  logic [7:0] strobes_q;
  logic [$clog2(MostBursts):0] bursts_q;
  logic closing_q, beat_ends_q, burst_ends_q, beat_room, pads, whole_burst, unused_valid, unused_room;
  logic awvalid, wlast;
  logic [7:0] wstrb;
  logic [63:0] wdata;

  assign pads = closing_q && place_q != '0 && beat_room;
  assign ready_o = !closing_q && beat_room && bursts_q < MostBursts[$clog2(MostBursts):0] - 1'b1;
  assign idle_o = !closing_q && !burst_ends_q && bursts_q == '0;
  assign error_o = axi_i.b.valid && axi_i.b.resp != AXI_OKAY;

  always_ff @(posedge clk_i) begin
    if (push_i) data_q[place_q[2:0]] <= pixel_i;
    if (open_i) address_q <= address_i;
    else if (push_i && place_q == '1) address_q <= address_q + 1'b1;
    burst_address_q <= address_q;

    if (!rst_ni) begin
      {place_q, strobes_q, bursts_q, closing_q, beat_ends_q, burst_ends_q} <= '0;
    end else begin
      strobes_q <= (beat_ends_q ? '0 : strobes_q) | (8'(push_i) << place_q[2:0]);
      if (push_i) place_q <= place_q + 1'b1;
      else if (pads) place_q <= {place_q[6:3] + 1'b1, 3'd0};
      beat_ends_q <= pads || (push_i && place_q[2:0] == '1);
      burst_ends_q <= (pads && place_q[6:3] == '1) || (push_i && place_q == '1);
      closing_q <= close_i || (closing_q && place_q != '0);
      bursts_q <= bursts_q + $bits(bursts_q)'(burst_ends_q) - $bits(bursts_q)'(axi_i.b.valid);
    end
  end

  tw_fifo #(.Width(25), .Depth(MostBursts)) u_addresses (
      .clk_i,
      .clear_i(!rst_ni),
      .push_i (burst_ends_q),
      .data_i (burst_address_q),
      .room_o (unused_room),
      .valid_o(awvalid),
      .data_o (next_burst),
      .pop_i  (axi_i.awready)
  );

  tw_fifo #(.Width(73), .Depth(32), .Margin(3)) u_beats (
      .clk_i,
      .clear_i(!rst_ni),
      .push_i (beat_ends_q),
      .data_i ({burst_ends_q, strobes_q, data_q}),
      .room_o (beat_room),
      .valid_o(unused_valid),
      .data_o ({wlast, wstrb, wdata}),
      .pop_i  (whole_burst && axi_i.wready)
  );

  tw_tally #(.Bits(3)) u_whole (
      .clk_i,
      .clear_i(!rst_ni),
      .up_i   (burst_ends_q),
      .down_i (whole_burst && axi_i.wready && wlast),
      .any_o  (whole_burst)
  );

  assign axi_o = '{
          aw: axi_burst(awvalid, {next_burst, 4'd0}, 8'd15),
          w: '{valid: whole_burst, data: wdata, strb: wstrb, last: wlast},
          bready: 1'b1,
          ar: '0,
          rready: 1'b0
      };

`ifndef SYNTHESIS
  assert property (@(posedge clk_i) rst_ni && (open_i || push_i || close_i) |-> ready_o)
  else $error("the writer was not ready");
`endif

endmodule
