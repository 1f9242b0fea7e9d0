// The core in plain Verilog, with the port names that block designs recognise. See docs/integrate/integration.md.
module twistor #(
    parameter SIDE          = 8,
    parameter LOCAL_WORDS   = 2048,
    parameter CONTROL_WORDS = 4096,
    parameter DATA_BYTES    = 16384,
    parameter TABLE_WORDS   = 1024
) (
    input  wire        aclk,
    input  wire        aresetn,
    output wire        irq,

    input  wire [19:0] s_axil_awaddr,
    input  wire [ 2:0] s_axil_awprot,
    input  wire        s_axil_awvalid,
    output wire        s_axil_awready,
    input  wire [31:0] s_axil_wdata,
    input  wire [ 3:0] s_axil_wstrb,
    input  wire        s_axil_wvalid,
    output wire        s_axil_wready,
    output wire [ 1:0] s_axil_bresp,
    output wire        s_axil_bvalid,
    input  wire        s_axil_bready,
    input  wire [19:0] s_axil_araddr,
    input  wire [ 2:0] s_axil_arprot,
    input  wire        s_axil_arvalid,
    output wire        s_axil_arready,
    output wire [31:0] s_axil_rdata,
    output wire [ 1:0] s_axil_rresp,
    output wire        s_axil_rvalid,
    input  wire        s_axil_rready,

    output wire        m_axi_awid,
    output wire [31:0] m_axi_awaddr,
    output wire [ 7:0] m_axi_awlen,
    output wire [ 2:0] m_axi_awsize,
    output wire [ 1:0] m_axi_awburst,
    output wire        m_axi_awlock,
    output wire [ 3:0] m_axi_awcache,
    output wire [ 2:0] m_axi_awprot,
    output wire        m_axi_awvalid,
    input  wire        m_axi_awready,
    output wire [63:0] m_axi_wdata,
    output wire [ 7:0] m_axi_wstrb,
    output wire        m_axi_wlast,
    output wire        m_axi_wvalid,
    input  wire        m_axi_wready,
    input  wire        m_axi_bid,
    input  wire [ 1:0] m_axi_bresp,
    input  wire        m_axi_bvalid,
    output wire        m_axi_bready,
    output wire        m_axi_arid,
    output wire [31:0] m_axi_araddr,
    output wire [ 7:0] m_axi_arlen,
    output wire [ 2:0] m_axi_arsize,
    output wire [ 1:0] m_axi_arburst,
    output wire        m_axi_arlock,
    output wire [ 3:0] m_axi_arcache,
    output wire [ 2:0] m_axi_arprot,
    output wire        m_axi_arvalid,
    input  wire        m_axi_arready,
    input  wire        m_axi_rid,
    input  wire [63:0] m_axi_rdata,
    input  wire [ 1:0] m_axi_rresp,
    input  wire        m_axi_rlast,
    input  wire        m_axi_rvalid,
    output wire        m_axi_rready
);

  // One ID, and plain data that may be buffered
  assign m_axi_awid = 1'b0;
  assign m_axi_awlock = 1'b0;
  assign m_axi_awcache = 4'b0011;
  assign m_axi_awprot = 3'b000;
  assign m_axi_arid = 1'b0;
  assign m_axi_arlock = 1'b0;
  assign m_axi_arcache = 4'b0011;
  assign m_axi_arprot = 3'b000;
  wire unused = ^{s_axil_awprot, s_axil_arprot, m_axi_bid, m_axi_rid};

  // The buses are in the order of the structs of tw_axi_pkg.
  tw_core #(
      .Side        (SIDE),
      .LocalWords  (LOCAL_WORDS),
      .ControlWords(CONTROL_WORDS),
      .DataBytes   (DATA_BYTES),
      .TableWords  (TABLE_WORDS)
  ) u_core (
      .clk_i (aclk),
      .rst_ni(aresetn),
      .irq_o (irq),
      .axil_i({s_axil_awvalid, s_axil_awaddr, s_axil_wvalid, s_axil_wdata, s_axil_wstrb, s_axil_bready,
               s_axil_arvalid, s_axil_araddr, s_axil_rready}),
      .axil_o({s_axil_awready, s_axil_wready, s_axil_bvalid, s_axil_bresp,
               s_axil_arready, s_axil_rvalid, s_axil_rdata, s_axil_rresp}),
      .axi_o ({m_axi_awvalid, m_axi_awaddr, m_axi_awlen, m_axi_awsize, m_axi_awburst,
               m_axi_wvalid, m_axi_wdata, m_axi_wstrb, m_axi_wlast, m_axi_bready,
               m_axi_arvalid, m_axi_araddr, m_axi_arlen, m_axi_arsize, m_axi_arburst, m_axi_rready}),
      .axi_i ({m_axi_awready, m_axi_wready, m_axi_bvalid, m_axi_bresp,
               m_axi_arready, m_axi_rvalid, m_axi_rdata, m_axi_rresp, m_axi_rlast})
  );

endmodule
