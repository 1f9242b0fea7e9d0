// A row's look-up table. It answers one index a cycle, three cycles later, and
// takes a write in any cycle. Reading an entry in the cycle of its write is undefined, and gives
// the inverse in simulation.
module tw_row_table
  import tw_array_pkg::*;
#(
    parameter  int TableWords = 1024,
    localparam int IndexBits  = $clog2(TableWords)
) (
    input logic clk_i,

    input logic                 write_i,
    input logic [IndexBits-1:0] write_index_i,
    input word_t                write_entry_i,

    input  logic [IndexBits-1:0] index_i,
    output word_t                entry_o
);

  (* no_rw_check, ram_style = "block" *) word_t entries[TableWords];

  logic [IndexBits-1:0] index_q;
  word_t entry_q;

  always_ff @(posedge clk_i) begin
    if (write_i) entries[write_index_i] <= write_entry_i;
    index_q <= index_i;
    entry_q <= entries[index_q];
    entry_o <= entry_q;
`ifndef SYNTHESIS
    if (write_i && write_index_i == index_q) entry_q <= ~write_entry_i;
`endif
  end

endmodule
