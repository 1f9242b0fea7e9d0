// Shares the second port of the local memories between array instructions and the transfers' four
// lanes. A lane serves every fourth PE, and so whole columns.
//
// `free_i` gives the port to the requests of the next cycle; otherwise the instruction reads at
// `address_i`, and the lanes must make no request. Read data follow a request by six cycles.
module tw_lanes
  import tw_array_pkg::*;
#(
    parameter  int Side        = 8,
    parameter  int AddressBits = 11,
    localparam int Lanes       = tw_isa_pkg::TransferLanes,
    localparam int Pes         = Side * Side,
    localparam int LanePeBits  = $clog2(Pes / Lanes)
) (
    input logic clk_i,
    input logic clear_i,

    // Two cycles before t0
    input logic                   free_i,
    input logic [AddressBits-1:0] address_i,

    // The I/O controller's requests, and their answers
    input  logic  [Lanes-1:0]                  lane_valid_i,
    input  logic  [Lanes-1:0]                  lane_write_i,
    input  logic  [Lanes-1:0][ LanePeBits-1:0] lane_pe_i,
    input  logic  [Lanes-1:0][AddressBits-1:0] lane_addr_i,
    input  word_t [Lanes-1:0]                  lane_wdata_i,
    output logic  [Lanes-1:0]                  lane_rvalid_o,
    output word_t [Lanes-1:0]                  lane_rdata_o,

    // The local memories. A column shares its address and write data.
    output logic [AddressBits-1:0] port_address_o[Side],  // t1
    output word_t                  port_wdata_o  [Side],  // t1
    output logic [        Pes-1:0] port_write_o,          // t1
    input  word_t                  port_rdata_i  [ Pes]   // t3
);

  localparam int ReadLatency = 6;

  logic free_q;
  logic [AddressBits-1:0] address_q;
  logic [ReadLatency-1:0][Lanes-1:0] reading_q;

  always_ff @(posedge clk_i) begin
    free_q <= free_i;
    address_q <= address_i;
    reading_q <= clear_i ? '0 : {reading_q[ReadLatency-2:0], lane_valid_i & ~lane_write_i};
  end

  assign lane_rvalid_o = reading_q[ReadLatency-1];

  // The requests at t0, and the PEs that they read at t2.
  logic [Lanes-1:0] write_q;
  logic [Lanes-1:0][LanePeBits-1:0] pe_q, read_pe;
  logic [Lanes-1:0][AddressBits-1:0] lane_address_q;
  word_t [Lanes-1:0] wdata_q;

  always_ff @(posedge clk_i) begin
    write_q <= lane_valid_i & lane_write_i;
    pe_q <= lane_pe_i;
    lane_address_q <= free_q ? lane_addr_i : {Lanes{address_q}};
    wdata_q <= lane_wdata_i;
  end

  tw_delay #(.Width($bits(pe_q)), .Cycles(2)) u_read_pe (
      .clk_i,
      .value_i(pe_q),
      .value_o(read_pe)
  );

  // One-hot over all PEs: those that the `active` lanes name.
  function automatic logic [Pes-1:0] chosen(logic [Lanes-1:0] active,
                                            logic [Lanes-1:0][LanePeBits-1:0] pe);
    chosen = '0;
    for (int lane = 0; lane < Lanes; lane++) begin
      chosen |= Pes'(active[lane]) << {pe[lane], 2'(lane)};
    end
  endfunction

  logic [Pes-1:0] read_q;
  word_t column_rdata_q[Side];

  always_ff @(posedge clk_i) begin
    port_write_o <= chosen(write_q, pe_q);
    read_q <= chosen('1, read_pe);
  end

  for (genvar column = 0; column < Side; column++) begin : g_column
    word_t rdata;

    tw_repeater #(.Width(AddressBits + 16)) u_request (
        .clk_i,
        .value_i({lane_address_q[column%Lanes], wdata_q[column%Lanes]}),
        .value_o({port_address_o[column], port_wdata_o[column]})
    );

    always_comb begin
      rdata = '0;
      for (int pe = column; pe < Pes; pe += Side) rdata |= port_rdata_i[pe] & {16{read_q[pe]}};
    end

    always_ff @(posedge clk_i) column_rdata_q[column] <= rdata;
  end

  for (genvar lane = 0; lane < Lanes; lane++) begin : g_lane
    word_t rdata;

    always_comb begin
      rdata = '0;
      for (int column = lane; column < Side; column += Lanes) rdata |= column_rdata_q[column];
    end

    always_ff @(posedge clk_i) lane_rdata_o[lane] <= rdata;
  end

`ifndef SYNTHESIS
  assert property (@(posedge clk_i) !clear_i && lane_valid_i != '0 |-> free_q)
  else $error("a transfer took the port from an instruction");
`endif

endmodule
