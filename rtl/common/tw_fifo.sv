// A queue whose outputs all come straight from registers. It moves one entry a cycle each way.
//
// - valid_o and data_o show the oldest entry, and pop_i takes it. Without valid_o, pop_i does
//   nothing. An entry pushed in cycle t shows from cycle t + 2 on, or t + 3 with BlockRam.
// - room_o says that at least Margin more entries fit, counting pushes from this cycle on. Pushing
//   more is the caller's error. The queue holds at least Depth entries before room_o falls with a
//   Margin of 1.
// - clear_i empties it, overrides push_i and serves as the reset.
module tw_fifo #(
    parameter int unsigned Width    = 8,
    parameter int unsigned Depth    = 16,   // a power of two
    parameter int unsigned Margin   = 1,
    parameter bit          BlockRam = 1'b0  // adds the read register that a block RAM needs
) (
    input logic clk_i,
    input logic clear_i,

    // The newest entry
    input  logic             push_i,
    input  logic [Width-1:0] data_i,
    output logic             room_o,

    // The oldest entry
    output logic             valid_o,
    output logic [Width-1:0] data_o,
    input  logic             pop_i
);

  localparam int unsigned IndexBits = $clog2(Depth);
  typedef logic [IndexBits-1:0] index_t;
  typedef logic [IndexBits:0] level_t;

  if (Depth < 2 || Depth != 2 ** IndexBits || Margin < 1 || Margin > Depth) begin : gen_illegal
    $error("tw_fifo: Depth must be a power of two from 2 on, and Margin in 1..Depth");
  end

  index_t write_index_q, read_index_q;
  level_t level_q;  // entries in the memory, not counting those in the registers behind it
  logic stored_q;  // level_q != 0
  logic advance, fetch;

  assign advance = !valid_o || pop_i;

  // The flags change at known levels, so pop_i never passes through the counter's carry chain.
  always_ff @(posedge clk_i) begin
    if (clear_i) begin
      write_index_q <= '0;
      read_index_q <= '0;
      level_q <= '0;
      stored_q <= 1'b0;
      room_o <= 1'b1;
    end else begin
      if (push_i) write_index_q <= write_index_q + 1'b1;
      if (fetch) read_index_q <= read_index_q + 1'b1;
      if (push_i != fetch) begin
        level_q <= level_q + {{IndexBits{!push_i}}, 1'b1};
        stored_q <= push_i || level_q != level_t'(1);
        room_o <= push_i ? room_o && level_q != level_t'(Depth - Margin)
                         : room_o || level_q == level_t'(Depth - Margin + 1);
      end
    end
  end

`ifndef SYNTHESIS
  logic collides;  // A real RAM may then give anything, so simulation gives a wrong entry.
  assign collides = push_i && write_index_q == read_index_q;
`endif

  if (BlockRam) begin : gen_block_ram
    // An entry is never read in the cycle that writes it, so no bypass logic is wanted.
    (* no_rw_check, ram_style = "block" *) logic [Width-1:0] memory[Depth];
    logic [Width-1:0] fetched_q;
    logic fetched_valid_q;

    assign fetch = stored_q && (!fetched_valid_q || advance);

    always_ff @(posedge clk_i) begin
      if (push_i) memory[write_index_q] <= data_i;
      if (fetch) fetched_q <= memory[read_index_q];
`ifndef SYNTHESIS
      if (fetch && collides) fetched_q <= ~data_i;
`endif
      if (advance && fetched_valid_q) data_o <= fetched_q;
      fetched_valid_q <= !clear_i && (stored_q || (fetched_valid_q && !advance));
      valid_o <= !clear_i && (fetched_valid_q || !advance);
    end
  end else begin : gen_lut_ram
    (* no_rw_check, ram_style = "distributed" *) logic [Width-1:0] memory[Depth];

    assign fetch = stored_q && advance;

    always_ff @(posedge clk_i) begin
      if (push_i) memory[write_index_q] <= data_i;
      if (fetch) data_o <= memory[read_index_q];
`ifndef SYNTHESIS
      if (fetch && collides) data_o <= ~data_i;
`endif
      valid_o <= !clear_i && (stored_q || !advance);
    end
  end

`ifndef SYNTHESIS
  assert property (@(posedge clk_i) !clear_i && push_i |-> level_q < level_t'(Depth))
  else $error("a push into a full queue");
`endif

endmodule
