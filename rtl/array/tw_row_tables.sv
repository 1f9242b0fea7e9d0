// The look-up tables of two rows. All tables hold the same entries, so these are the two ports of one
// block RAM. Each answers one index a cycle, three cycles later.
//
// A write takes the first row's turn, and leaves both answers of that cycle undefined. The interlocks
// keep writes and look-ups apart.
module tw_row_tables
  import tw_array_pkg::*;
#(
    parameter  int TableWords = 1024,
    localparam int IndexBits  = $clog2(TableWords)
) (
    input logic clk_i,

    // From `lutwrite`
    input logic                 write_i,
    input logic [IndexBits-1:0] write_index_i,
    input word_t                write_entry_i,

    // From and to each row's routing registers
    input  logic  [1:0][IndexBits-1:0] index_i,
    output word_t [1:0]                entry_o
);

  logic write_q;
  logic [1:0][IndexBits-1:0] index_q;
  word_t write_entry_q;
  word_t [1:0] entry;

  always_ff @(posedge clk_i) begin
    write_q <= write_i;
    write_entry_q <= write_entry_i;
    index_q <= {index_i[1], write_i ? write_index_i : index_i[0]};
    entry_o <= entry;
  end

  tw_local_ram #(.Words(TableWords)) u_entries (
      .clk_i,
      .first_address_i (index_q[0]),
      .first_write_i   (write_q),
      .first_wdata_i   (write_entry_q),
      .first_rdata_o   (entry[0]),
      .second_address_i(index_q[1]),
      .second_write_i  (1'b0),
      .second_wdata_i  ('0),
      .second_rdata_o  (entry[1])
  );

endmodule
