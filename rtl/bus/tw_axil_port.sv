// An AXI4-Lite slave that serves one access at a time, and takes turns when both kinds wait.
//
// An access shows as a pulse on `request_o`. Its address, direction and data come from registers
// and hold until the response, which samples `error_i` and `rdata_i` `Latency` cycles after the
// pulse. Every AXI output comes from a register.
module tw_axil_port
  import tw_isa_pkg::HostAddrBits;
  import tw_axi_pkg::*;
#(
    parameter int Latency = 4
) (
    input logic clk_i,
    input logic rst_ni,

    // The bus
    input  axil_req_t axil_i,
    output axil_rsp_t axil_o,

    // The registers behind it
    output logic                    request_o,
    output logic                    write_o,
    output logic                    partial_o,  // a write of less than a word
    output logic [HostAddrBits-1:0] address_o,
    output logic [            31:0] wdata_o,
    input  logic [            31:0] rdata_i,
    input  logic                    error_i
);

  logic occupied_q, take_write, take_read, taken, respond, answered;
  logic awready_q, arready_q, bvalid_q, rvalid_q;
  logic [Latency-1:0] age_q;
  logic [31:0] rdata_q;
  axi_resp_e resp_q;

  assign take_write = !occupied_q && axil_i.aw.valid && axil_i.w.valid && !(axil_i.ar.valid && write_o);
  assign take_read = !occupied_q && axil_i.ar.valid && !take_write;
  assign taken = awready_q || arready_q;
  assign respond = age_q[Latency-1];
  assign answered = (bvalid_q && axil_i.bready) || (rvalid_q && axil_i.rready);

  always_ff @(posedge clk_i) begin
    if (!rst_ni) begin
      {occupied_q, awready_q, arready_q, request_o, write_o, age_q, bvalid_q, rvalid_q} <= '0;
    end else begin
      occupied_q <= take_write || take_read || (occupied_q && !answered);
      awready_q <= take_write;
      arready_q <= take_read;
      request_o <= taken;
      if (taken) write_o <= awready_q;
      age_q <= Latency'({age_q, request_o});
      bvalid_q <= (respond && write_o) || (bvalid_q && !axil_i.bready);
      rvalid_q <= (respond && !write_o) || (rvalid_q && !axil_i.rready);
    end

    if (taken) begin
      address_o <= awready_q ? axil_i.aw.addr : axil_i.ar.addr;
      partial_o <= awready_q && axil_i.w.strb != '1;
    end
    if (awready_q) wdata_o <= axil_i.w.data;
    if (respond) begin
      resp_q  <= error_i ? AXI_SLAVE_ERROR : AXI_OKAY;
      rdata_q <= error_i ? '0 : rdata_i;
    end
  end

  assign axil_o = '{
          awready: awready_q,
          wready: awready_q,
          b: '{valid: bvalid_q, resp: resp_q},
          arready: arready_q,
          r: '{valid: rvalid_q, data: rdata_q, resp: resp_q}
      };

`ifndef SYNTHESIS
  assert property (@(posedge clk_i) rst_ni && awready_q |-> axil_i.aw.valid && axil_i.w.valid)
  else $error("the host withdrew a write before it was taken");
  assert property (@(posedge clk_i) rst_ni && arready_q |-> axil_i.ar.valid)
  else $error("the host withdrew a read before it was taken");
`endif

endmodule
