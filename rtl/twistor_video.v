// The optional video input in plain Verilog. It writes frames to memory. See docs/integrate/video.md.
module twistor_video (
    input  wire        aclk,
    input  wire        aresetn,
    output wire        irq,

    input  wire        video_aclk,
    input  wire        video_aresetn,

    input  wire [ 7:0] s_axis_tdata,
    input  wire        s_axis_tuser,
    input  wire        s_axis_tlast,
    input  wire        s_axis_tvalid,
    output wire        s_axis_tready,

    input  wire [11:0] s_axil_awaddr,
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
    input  wire [11:0] s_axil_araddr,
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
    output wire        m_axi_bready
);

  // One ID, and plain data that may be buffered
  assign m_axi_awid = 1'b0;
  assign m_axi_awlock = 1'b0;
  assign m_axi_awcache = 4'b0011;
  assign m_axi_awprot = 3'b000;
  wire unused = ^{s_axil_awprot, s_axil_arprot, m_axi_bid};

  // The buses are in the order of the structs of tw_axi_pkg. Nothing is read from memory.
  wire [46:0] unused_reads;

  tw_video u_video (
      .clk_i           (aclk),
      .rst_ni          (aresetn),
      .irq_o           (irq),
      .pixel_clk_i     (video_aclk),
      .pixel_rst_ni    (video_aresetn),
      .s_axis_tdata_i  (s_axis_tdata),
      .s_axis_tuser_i  (s_axis_tuser),
      .s_axis_tlast_i  (s_axis_tlast),
      .s_axis_tvalid_i (s_axis_tvalid),
      .s_axis_tready_o (s_axis_tready),
      .axil_i({s_axil_awvalid, 8'd0, s_axil_awaddr, s_axil_wvalid, s_axil_wdata, s_axil_wstrb, s_axil_bready,
               s_axil_arvalid, 8'd0, s_axil_araddr, s_axil_rready}),
      .axil_o({s_axil_awready, s_axil_wready, s_axil_bvalid, s_axil_bresp,
               s_axil_arready, s_axil_rvalid, s_axil_rdata, s_axil_rresp}),
      .axi_o ({m_axi_awvalid, m_axi_awaddr, m_axi_awlen, m_axi_awsize, m_axi_awburst,
               m_axi_wvalid, m_axi_wdata, m_axi_wstrb, m_axi_wlast, m_axi_bready,
               unused_reads}),
      .axi_i ({m_axi_awready, m_axi_wready, m_axi_bvalid, m_axi_bresp, 69'd0})
  );

endmodule
