// An AXI4-Lite slave that serves one access at a time, and takes turns when both kinds wait.
//
// An access shows as a pulse on `request_o`. Its address, direction and data come from registers
// and hold until the response, which samples `error_i` and `rdata_i` `Latency` cycles after the
// pulse. Every AXI output comes from a register.
module tw_axil_port #(
    parameter int AddressBits = 20,
    parameter int Latency     = 4
) (
    input logic clk_i,
    input logic rst_ni,

    input  logic [AddressBits-1:0] awaddr_i,
    input  logic                   awvalid_i,
    output logic                   awready_o,
    input  logic [           31:0] wdata_i,
    input  logic [            3:0] wstrb_i,
    input  logic                   wvalid_i,
    output logic                   wready_o,
    output logic [            1:0] bresp_o,
    output logic                   bvalid_o,
    input  logic                   bready_i,
    input  logic [AddressBits-1:0] araddr_i,
    input  logic                   arvalid_i,
    output logic                   arready_o,
    output logic [           31:0] rdata_o,
    output logic [            1:0] rresp_o,
    output logic                   rvalid_o,
    input  logic                   rready_i,

    output logic                   request_o,
    output logic                   write_o,
    output logic                   partial_o,  // a write of less than a word
    output logic [AddressBits-1:0] address_o,
    output logic [           31:0] wdata_o,
    input  logic [           31:0] rdata_i,
    input  logic                   error_i
);

  localparam logic [1:0] Okay = 2'b00, SlaveError = 2'b10;

  logic occupied_q, take_write, take_read, taken, respond, answered;
  logic [Latency-1:0] age_q;

  assign take_write = !occupied_q && awvalid_i && wvalid_i && !(arvalid_i && write_o);
  assign take_read = !occupied_q && arvalid_i && !take_write;
  assign taken = awready_o || arready_o;
  assign respond = age_q[Latency-1];
  assign answered = (bvalid_o && bready_i) || (rvalid_o && rready_i);

  always_ff @(posedge clk_i) begin
    if (!rst_ni) begin
      {occupied_q, awready_o, arready_o, request_o, write_o, age_q, bvalid_o, rvalid_o} <= '0;
    end else begin
      occupied_q <= take_write || take_read || (occupied_q && !answered);
      awready_o <= take_write;
      arready_o <= take_read;
      request_o <= taken;
      if (taken) write_o <= awready_o;
      age_q <= Latency'({age_q, request_o});
      bvalid_o <= (respond && write_o) || (bvalid_o && !bready_i);
      rvalid_o <= (respond && !write_o) || (rvalid_o && !rready_i);
    end

    if (taken) begin
      address_o <= awready_o ? awaddr_i : araddr_i;
      partial_o <= awready_o && wstrb_i != '1;
    end
    if (awready_o) wdata_o <= wdata_i;
    if (respond) begin
      bresp_o <= error_i ? SlaveError : Okay;
      rdata_o <= error_i ? '0 : rdata_i;
    end
  end

  assign wready_o = awready_o;
  assign rresp_o = bresp_o;

endmodule
