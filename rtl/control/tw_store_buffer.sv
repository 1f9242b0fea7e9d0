// Holds the CU's latest store until data memory's port is free: the next cycle without a load. A load
// of that word meanwhile gets the stored bytes from here, so a program cannot tell.
//
// Whether a store may happen is known late in its cycle, and the block RAMs are far apart. This way
// their write enables start at a register.
module tw_store_buffer #(
    parameter int AddressBits = 12
) (
    input logic clk_i,

    // The CU: a load or a store in each cycle. A load's word comes from a register two cycles later.
    input  logic                        load_i,
    input  logic [            3:0]      write_i,    // a bit for each byte
    input  logic [AddressBits-1:0]      address_i,
    input  logic [            3:0][7:0] wdata_i,
    output logic [            3:0][7:0] rdata_o,

    // Data memory, which answers in the next cycle
    output logic [            3:0]      write_o,
    output logic [AddressBits-1:0]      address_o,
    output logic [            3:0][7:0] wdata_o,
    input  logic [            3:0][7:0] rdata_i
);

  logic [3:0] held_q;
  logic [AddressBits-1:0] held_address_q, load_address_q;

  assign write_o   = load_i ? '0 : held_q;
  assign address_o = load_i ? address_i : held_address_q;

  always_ff @(posedge clk_i) begin
    if (!load_i) {held_q, held_address_q, wdata_o} <= {write_i, address_i, wdata_i};
    load_address_q <= address_i;
    for (int i = 0; i < 4; i++) begin
      rdata_o[i] <= held_q[i] && held_address_q == load_address_q ? wdata_o[i] : rdata_i[i];
    end
  end

`ifndef SYNTHESIS
  assert property (@(posedge clk_i) load_i |-> write_i == '0)
  else $error("a load and a store in one cycle");
`endif

endmodule
