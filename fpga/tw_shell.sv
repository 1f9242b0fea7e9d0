// The top that `make fpga` measures: the whole core on three pins, with every port in use.
module tw_shell #(
    parameter int Side = 8
) (
    input  logic clk_i,
    input  logic serial_i,
    output logic serial_o
);

  import tw_isa_pkg::HostAddrBits;

  struct packed {
    logic rst;
    logic [HostAddrBits-1:0] s_axil_awaddr;
    logic s_axil_awvalid;
    logic [31:0] s_axil_wdata;
    logic [3:0] s_axil_wstrb;
    logic s_axil_wvalid;
    logic s_axil_bready;
    logic [HostAddrBits-1:0] s_axil_araddr;
    logic s_axil_arvalid;
    logic s_axil_rready;
    logic m_axi_awready;
    logic m_axi_wready;
    logic m_axi_bvalid;
    logic [1:0] m_axi_bresp;
    logic m_axi_arready;
    logic m_axi_rvalid;
    logic [63:0] m_axi_rdata;
    logic [1:0] m_axi_rresp;
    logic m_axi_rlast;
  } inputs;

  struct packed {
    logic irq;
    logic s_axil_awready;
    logic s_axil_wready;
    logic [1:0] s_axil_bresp;
    logic s_axil_bvalid;
    logic s_axil_arready;
    logic [31:0] s_axil_rdata;
    logic [1:0] s_axil_rresp;
    logic s_axil_rvalid;
    logic m_axi_awvalid;
    logic [31:0] m_axi_awaddr;
    logic [7:0] m_axi_awlen;
    logic [2:0] m_axi_awsize;
    logic [1:0] m_axi_awburst;
    logic m_axi_wvalid;
    logic [63:0] m_axi_wdata;
    logic [7:0] m_axi_wstrb;
    logic m_axi_wlast;
    logic m_axi_bready;
    logic m_axi_arvalid;
    logic [31:0] m_axi_araddr;
    logic [7:0] m_axi_arlen;
    logic [2:0] m_axi_arsize;
    logic [1:0] m_axi_arburst;
    logic m_axi_rready;
  } outputs;

  tw_scan_pins #(
      .Inputs ($bits(inputs)),
      .Outputs($bits(outputs))
  ) u_pins (
      .clk_i,
      .serial_i,
      .serial_o,
      .core_inputs_o (inputs),
      .core_outputs_i(outputs)
  );

  tw_core #(.Side(Side)) u_core (
      .clk_i,
      .rst_ni          (inputs.rst),
      .irq_o           (outputs.irq),
      .s_axil_awaddr_i (inputs.s_axil_awaddr),
      .s_axil_awvalid_i(inputs.s_axil_awvalid),
      .s_axil_awready_o(outputs.s_axil_awready),
      .s_axil_wdata_i  (inputs.s_axil_wdata),
      .s_axil_wstrb_i  (inputs.s_axil_wstrb),
      .s_axil_wvalid_i (inputs.s_axil_wvalid),
      .s_axil_wready_o (outputs.s_axil_wready),
      .s_axil_bresp_o  (outputs.s_axil_bresp),
      .s_axil_bvalid_o (outputs.s_axil_bvalid),
      .s_axil_bready_i (inputs.s_axil_bready),
      .s_axil_araddr_i (inputs.s_axil_araddr),
      .s_axil_arvalid_i(inputs.s_axil_arvalid),
      .s_axil_arready_o(outputs.s_axil_arready),
      .s_axil_rdata_o  (outputs.s_axil_rdata),
      .s_axil_rresp_o  (outputs.s_axil_rresp),
      .s_axil_rvalid_o (outputs.s_axil_rvalid),
      .s_axil_rready_i (inputs.s_axil_rready),
      .m_axi_awvalid_o (outputs.m_axi_awvalid),
      .m_axi_awready_i (inputs.m_axi_awready),
      .m_axi_awaddr_o  (outputs.m_axi_awaddr),
      .m_axi_awlen_o   (outputs.m_axi_awlen),
      .m_axi_awsize_o  (outputs.m_axi_awsize),
      .m_axi_awburst_o (outputs.m_axi_awburst),
      .m_axi_wvalid_o  (outputs.m_axi_wvalid),
      .m_axi_wready_i  (inputs.m_axi_wready),
      .m_axi_wdata_o   (outputs.m_axi_wdata),
      .m_axi_wstrb_o   (outputs.m_axi_wstrb),
      .m_axi_wlast_o   (outputs.m_axi_wlast),
      .m_axi_bvalid_i  (inputs.m_axi_bvalid),
      .m_axi_bready_o  (outputs.m_axi_bready),
      .m_axi_bresp_i   (inputs.m_axi_bresp),
      .m_axi_arvalid_o (outputs.m_axi_arvalid),
      .m_axi_arready_i (inputs.m_axi_arready),
      .m_axi_araddr_o  (outputs.m_axi_araddr),
      .m_axi_arlen_o   (outputs.m_axi_arlen),
      .m_axi_arsize_o  (outputs.m_axi_arsize),
      .m_axi_arburst_o (outputs.m_axi_arburst),
      .m_axi_rvalid_i  (inputs.m_axi_rvalid),
      .m_axi_rready_o  (outputs.m_axi_rready),
      .m_axi_rdata_i   (inputs.m_axi_rdata),
      .m_axi_rresp_i   (inputs.m_axi_rresp),
      .m_axi_rlast_i   (inputs.m_axi_rlast)
  );

endmodule
