// A RAM with a write port and a read port, in banks of 2048 words: the depth at which a block RAM
// also offers its ninth bit. Data follow `read_i` by a cycle, through the banks' multiplexer, and
// hold until the next read. Reading a word while it is written gives an undefined value, which in
// simulation is a wrong one.
module tw_banked_ram #(
    parameter  int Words       = 4096,          // a power of two
    parameter  int Width       = 36,
    localparam int AddressBits = $clog2(Words)
) (
    input logic clk_i,

    input logic                   write_i,
    input logic [AddressBits-1:0] write_address_i,
    input logic [      Width-1:0] write_data_i,

    input  logic                   read_i,
    input  logic [AddressBits-1:0] read_address_i,
    output logic [      Width-1:0] read_data_o
);

  localparam int RowBits = AddressBits < 11 ? AddressBits : 11;
  localparam int Banks = Words >> RowBits;
  typedef logic [(Banks > 1 ? $clog2(Banks) : 1)-1:0] bank_t;

  logic [Width-1:0] bank_data[Banks];
  bank_t bank_q;

  for (genvar bank = 0; bank < Banks; bank++) begin : g_bank
    (* no_rw_check *) logic [Width-1:0] rows[2**RowBits];
    logic [Width-1:0] row_q;

    always_ff @(posedge clk_i) begin
      if (write_i && bank_t'(write_address_i >> RowBits) == bank_t'(bank)) begin
        rows[write_address_i[RowBits-1:0]] <= write_data_i;
      end
      if (read_i) row_q <= rows[read_address_i[RowBits-1:0]];
`ifndef SYNTHESIS
      if (read_i && write_i && read_address_i == write_address_i) row_q <= ~write_data_i;
`endif
    end
    assign bank_data[bank] = row_q;
  end

  always_ff @(posedge clk_i) if (read_i) bank_q <= bank_t'(read_address_i >> RowBits);
  assign read_data_o = bank_data[bank_q];

endmodule
