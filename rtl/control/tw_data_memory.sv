// The CU's data memory. One port is the CU's. The other is the DMA's, and the host's while `host_i`
// is high. Reading a byte while either port writes it gives an undefined value, and so does writing
// it from both. In simulation that value is a wrong one.
module tw_data_memory #(
    parameter  int DataBytes   = 16384,
    localparam int AddressBits = $clog2(DataBytes / 4)
) (
    input logic clk_i,

    // Read data follow the address by one cycle, and must go straight to a register.
    input  logic [AddressBits-1:0] cu_address_i,
    input  logic [            3:0] cu_write_i,
    input  logic [           31:0] cu_wdata_i,
    output logic [           31:0] cu_rdata_o,

    // Read data come from a register, two cycles after the address.
    input  logic                 dma_write_i,
    input  logic [AddressBits:0] dma_address_i,  // in half words
    input  logic [         15:0] dma_wdata_i,
    output logic [         15:0] dma_rdata_o,

    // Likewise
    input  logic                   host_i,
    input  logic                   host_write_i,
    input  logic [AddressBits-1:0] host_address_i,
    input  logic [           31:0] host_wdata_i,
    output logic [           31:0] host_rdata_o
);

  logic [AddressBits-1:0] address;
  logic [1:0] write_half;
  logic [31:0] wdata, shared_word;
  logic upper_half_q;

  assign address = host_i ? host_address_i : dma_address_i[AddressBits:1];
  assign wdata = host_i ? host_wdata_i : {2{dma_wdata_i}};
  assign write_half = host_i ? {2{host_write_i}} : 2'(dma_write_i) << dma_address_i[0];

  for (genvar lane = 0; lane < 4; lane++) begin : g_lane
    (* no_rw_check *) logic [7:0] bytes[2**AddressBits];
    logic [7:0] cu_byte_q, shared_byte_q;

`ifndef SYNTHESIS
    logic [7:0] spoiled;
    assign spoiled = bytes[address] ^ cu_wdata_i[8*lane+:8] ^ wdata[8*lane+:8] ^ 8'h5a;
`endif

    // A process for each port, as one for both would give the second write priority, in logic.
    always @(posedge clk_i) begin
      if (cu_write_i[lane]) bytes[cu_address_i] <= cu_wdata_i[8*lane+:8];
      cu_byte_q <= bytes[cu_address_i];
`ifndef SYNTHESIS
      if (cu_write_i[lane]) cu_byte_q <= ~cu_wdata_i[8*lane+:8];
      if (write_half[lane/2] && address == cu_address_i) begin
        cu_byte_q <= ~wdata[8*lane+:8];
        if (cu_write_i[lane]) bytes[address] <= spoiled;
      end
`endif
    end
    always @(posedge clk_i) begin
      if (write_half[lane/2]) bytes[address] <= wdata[8*lane+:8];
      shared_byte_q <= bytes[address];
`ifndef SYNTHESIS
      if (write_half[lane/2]) shared_byte_q <= ~wdata[8*lane+:8];
      if (cu_write_i[lane] && address == cu_address_i) begin
        shared_byte_q <= ~cu_wdata_i[8*lane+:8];
        if (write_half[lane/2]) bytes[address] <= spoiled;
      end
`endif
    end
    assign cu_rdata_o[8*lane+:8] = cu_byte_q;
    assign shared_word[8*lane+:8] = shared_byte_q;
  end

  always_ff @(posedge clk_i) begin
    upper_half_q <= dma_address_i[0];
    host_rdata_o <= shared_word;
    dma_rdata_o <= upper_half_q ? shared_word[31:16] : shared_word[15:0];
  end

endmodule
