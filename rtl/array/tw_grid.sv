// The PEs on their twisted torus, with a look-up table for each row and a copy of the controls for
// each column. A column also shares its adder tree and its transfers, so placing keeps it together.
//
// A look-up needs nothing in the PEs. The row's routing registers shift left, out of the first PE,
// through the table and into the last PE, until each entry is where its index was.
module tw_grid
  import tw_array_pkg::*;
#(
    parameter  int Side        = 8,
    parameter  int LocalWords  = 2048,
    parameter  int TableWords  = 1024,
    localparam int Pes         = Side * Side,
    localparam int AddressBits = $clog2(LocalWords)
) (
    input logic        clk_i,
    input pe_control_t control_i,  // Two cycles before the PEs use it

    // The second port of the local memories. A column shares its address and write data.
    input  logic [AddressBits-1:0] port_address_i[Side],
    input  word_t                  port_wdata_i  [Side],
    input  logic [        Pes-1:0] port_write_i,
    output word_t                  port_rdata_o  [ Pes],

    // To the reducer
    output logic [Pes-1:0] votes_o,      // t5
    output logic [   16:0] terms_o[Pes]  // t8
);

  localparam int IndexBits = $clog2(TableWords);

  word_t rr[Pes];
  pe_control_t controls[Side];

  for (genvar column = 0; column < Side; column++) begin : g_controls
    tw_repeater #(.Width($bits(pe_control_t))) u_control (
        .clk_i,
        .value_i(control_i),
        .value_o(controls[column])
    );
  end

  logic looking_up_q;
  always_ff @(posedge clk_i) looking_up_q <= controls[Side-1].operand.looking_up;

  word_t [Side-1:0] entries;

  for (genvar pair = 0; pair < Side / 2; pair++) begin : g_tables
    tw_row_tables #(.TableWords(TableWords)) u_tables (
        .clk_i,
        .write_i      (controls[0].table_write.write),
        .write_index_i(controls[0].table_write.address[IndexBits-1:0]),
        .write_entry_i(controls[0].factor.c_constant[15:0]),
        .index_i      ({rr[(2*pair+1)*Side][IndexBits-1:0], rr[2*pair*Side][IndexBits-1:0]}),
        .entry_o      (entries[2*pair+:2])
    );
  end

  for (genvar row = 0; row < Side; row++) begin : g_row
    for (genvar column = 0; column < Side; column++) begin : g_column
      localparam int Id = row * Side + column;
      localparam bit IsLast = column == Side - 1;

      tw_pe #(.LocalWords(LocalWords)) u_pe (
          .clk_i,
          .control_i     (controls[column]),
          .id_i          (8'(Id)),
          .left_i        (rr[(Id+Pes-1)%Pes]),
          .right_i       (IsLast && looking_up_q ? entries[row] : rr[(Id+1)%Pes]),
          .up_i          (rr[(Id+Pes-Side)%Pes]),
          .down_i        (rr[(Id+Side)%Pes]),
          .rr_o          (rr[Id]),
          .port_address_i(port_address_i[column]),
          .port_write_i  (port_write_i[Id]),
          .port_wdata_i  (port_wdata_i[column]),
          .port_rdata_o  (port_rdata_o[Id]),
          .vote_o        (votes_o[Id]),
          .term_o        (terms_o[Id])
      );
    end
  end

endmodule
