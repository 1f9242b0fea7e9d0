// One lane: works through its segments at a word a cycle, with no gap between them.
//
// Every segment that is not empty has one entry in the queue of groups. A load's entries come from
// loaded_i and are written to memory; a store's are read from memory and leave by stored_o. The
// caller keeps the entries below Depth, and changes mode_i only while the lane is idle.
module tw_dma_lane
  import tw_dma_pkg::*;
#(
    parameter int unsigned PeBits      = 4,
    parameter int unsigned AddressBits = 11,
    parameter int unsigned Depth       = 256,
    parameter int unsigned Rows        = 64,   // that the segments may belong to
    parameter int unsigned Margin      = 16
) (
    input logic      clk_i,
    input logic      flush_i,
    input dma_mode_t mode_i,

    // The plan, from the dealer
    input  logic           segment_push_i,
    input  dma_segment_t   segment_i,
    input  dma_row_start_t row_start_i,
    output logic           room_o,          // for Margin segments
    output logic           load_ended_o,    // with or after the last write of a load

    // Groups from the unpacker, and to the merger
    input  logic       loaded_push_i,
    input  dma_words_t loaded_i,
    output logic       stored_valid_o,
    output dma_words_t stored_o,
    input  logic       stored_pop_i,

    // Requests to local or data memory, and their answers
    input  logic                   free_i,         // local memory serves the next cycle's request
    output logic                   local_valid_o,
    output logic                   data_valid_o,
    output logic                   write_o,
    output logic [     PeBits-1:0] pe_o,
    output logic [AddressBits-1:0] address_o,
    output logic [           15:0] wdata_o,
    input  logic                   rvalid_i,       // in order, 1 to 8 cycles after a read
    input  logic [           15:0] rdata_i
);

  logic segment_valid, segment_room, row_valid, row_room, advance, serve;
  dma_segment_t segment;
  logic [PeBits-1:0] row_pe;
  logic [AddressBits-1:0] row_address;

  // The word whose turn it is. Without one, last_q is set.
  logic busy_q, last_q, ends_load_q;
  dma_position_t position_q, last_position_q;

  tw_fifo #(
      .Width ($bits(dma_segment_t)),
      .Depth (Depth),
      .Margin(Margin)
  ) u_segments (
      .clk_i,
      .clear_i(flush_i),
      .push_i (segment_push_i),
      .data_i (segment_i),
      .room_o (segment_room),
      .valid_o(segment_valid),
      .data_o (segment),
      .pop_i  (advance && last_q)
  );

  // Few segments start a row, so the wide part of the plan has a shorter queue.
  tw_fifo #(
      .Width (PeBits + AddressBits),
      .Depth (Rows),
      .Margin(Margin)
  ) u_row_starts (
      .clk_i,
      .clear_i(flush_i),
      .push_i (segment_push_i && segment_i.starts_row),
      .data_i ({row_start_i.lane_pe[PeBits-1:0], row_start_i.address[AddressBits-1:0]}),
      .room_o (row_room),
      .valid_o(row_valid),
      .data_o ({row_pe, row_address}),
      .pop_i  (advance && last_q && segment_valid && segment.starts_row)
  );

  assign room_o = segment_room && row_room;

  assign serve   = busy_q && (free_i || mode_i.data) && (mode_i.store || stored_valid_o);
  assign advance = !busy_q || serve;

  always_ff @(posedge clk_i) begin
    if (advance) begin
      if (last_q) begin
        busy_q <= segment_valid && !segment.empty;
        last_q <= !segment_valid || segment.first == segment.last;
        ends_load_q <= segment_valid && segment.ends_load;
        position_q <= segment.first;
        last_position_q <= segment.last;
      end else begin
        last_q <= position_q + 1'b1 == last_position_q;
        position_q <= position_q + 1'b1;
      end
    end
    if (flush_i) {busy_q, last_q, ends_load_q} <= 3'b010;
  end

  // Each run goes to the lane's next PE and starts at run_address_q. When all its PEs have had a
  // turn, the next round starts where the last run ended.
  logic [PeBits-1:0] pe_q, turn_q;
  logic [AddressBits-1:0] address_q, run_address_q;

  always_ff @(posedge clk_i) begin
    if (advance && (!last_q || segment_valid)) begin
      address_q <= address_q + 1'b1;
      if (last_q && segment.starts_row) begin
        pe_q <= row_pe;
        turn_q <= '0;
        address_q <= row_address;
        run_address_q <= row_address;
      end else if (last_q && segment.starts_run) begin
        pe_q   <= pe_q + 1'b1;
        turn_q <= turn_q + 1'b1;
        if (turn_q == '1) run_address_q <= address_q + 1'b1;
        else address_q <= run_address_q;
      end
    end
  end

  // Where a word that is being read belongs.
  typedef struct packed {
    dma_position_t position;
    logic          last;
  } tag_t;

  logic read_q;
  tag_t new_tag_q, tag;

  always_ff @(posedge clk_i) begin
    local_valid_o <= !flush_i && serve && !mode_i.data;
    data_valid_o <= !flush_i && serve && mode_i.data;
    read_q <= !flush_i && serve && mode_i.store;
    load_ended_o <= !flush_i && advance && last_q && ends_load_q;
    write_o <= !mode_i.store;
    pe_o <= pe_q;
    address_o <= address_q;
    wdata_o <= stored_o[position_q];
    new_tag_q <= '{position: position_q, last: last_q};
  end

  logic rvalid_q, tag_valid, push_q, unused_tag_room, unused_group_room;
  logic [15:0] rdata_q;
  dma_words_t words_q;

  tw_fifo #(
      .Width($bits(tag_t)),
      .Depth(16)
  ) u_tags (
      .clk_i,
      .clear_i(flush_i),
      .push_i (read_q),
      .data_i (new_tag_q),
      .room_o (unused_tag_room),
      .valid_o(tag_valid),
      .data_o (tag),
      .pop_i  (rvalid_q)
  );

  // An answer without a tag belongs to a read from before flush_i.
  always_ff @(posedge clk_i) begin
    rvalid_q <= rvalid_i;
    rdata_q  <= rdata_i;
    push_q   <= !flush_i && (loaded_push_i || (rvalid_q && tag_valid && tag.last));
    for (int i = 0; i < GroupSize; i++) begin
      if (write_o) words_q[i] <= loaded_i[i];
      else if (rvalid_q && tag.position == dma_position_t'(i)) words_q[i] <= rdata_q;
    end
  end

  tw_fifo #(
      .Width   ($bits(dma_words_t)),
      .Depth   (Depth),
      .BlockRam(1'b1)
  ) u_groups (
      .clk_i,
      .clear_i(flush_i),
      .push_i (push_q),
      .data_i (words_q),
      .room_o (unused_group_room),
      .valid_o(stored_valid_o),
      .data_o (stored_o),
      .pop_i  (stored_pop_i || (serve && last_q && !mode_i.store))
  );

  logic unused;
  assign unused = ^{row_start_i, row_valid};

`ifndef SYNTHESIS
  assert property (@(posedge clk_i) !flush_i && busy_q |-> $stable(mode_i))
  else $error("the mode changed while the lane was at work");
  assert property (@(posedge clk_i) !flush_i && segment_valid && segment.starts_row |-> row_valid)
  else $error("a row's first segment came before its address");
`endif

endmodule
