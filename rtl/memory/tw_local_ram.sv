// A PE's local memory, or a look-up table: a block RAM with two ports that each read or write one
// word a cycle. Read data follow the address by one cycle.
//
// As in a real RAM, a read is undefined if the other port writes that word in the same cycle, and
// so is a word that both ports write. Simulation spoils such a word, so that relying on it fails.
module tw_local_ram #(
    parameter  int Words       = 2048,
    localparam int AddressBits = $clog2(Words)
) (
    input logic clk_i,

    input  logic [AddressBits-1:0] first_address_i,
    input  logic                   first_write_i,
    input  logic [           15:0] first_wdata_i,
    output logic [           15:0] first_rdata_o,

    input  logic [AddressBits-1:0] second_address_i,
    input  logic                   second_write_i,
    input  logic [           15:0] second_wdata_i,
    output logic [           15:0] second_rdata_o
);

  (* no_rw_check, ram_style = "block" *) logic [15:0] words[Words];

  // A process for each port, as one for both would give the second write priority, in logic.
  always @(posedge clk_i) begin
    if (first_write_i) words[first_address_i] <= first_wdata_i;
    else first_rdata_o <= words[first_address_i];
`ifndef SYNTHESIS
    if (second_write_i && first_address_i == second_address_i) begin
      first_rdata_o <= ~second_wdata_i;
      if (first_write_i) words[first_address_i] <= first_wdata_i ^ second_wdata_i ^ 16'h5a5a;
    end
`endif
  end

  always @(posedge clk_i) begin
    if (second_write_i) words[second_address_i] <= second_wdata_i;
    else second_rdata_o <= words[second_address_i];
`ifndef SYNTHESIS
    if (first_write_i && first_address_i == second_address_i) begin
      second_rdata_o <= ~first_wdata_i;
      if (second_write_i) words[second_address_i] <= first_wdata_i ^ second_wdata_i ^ 16'h5a5a;
    end
`endif
  end

endmodule
