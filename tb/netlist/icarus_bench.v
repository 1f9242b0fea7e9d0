// Runs a program on the one-file core, in any Verilog-2005 simulator. It loads text.hex, gives the core image.hex as its
// window, and writes the window to after.hex. Data memory starts as zeros, so the program finds its image at address 0.
module icarus_bench;

  parameter TEXT_PARTS = 5, IMAGE_BYTES = 8;
  localparam COMMAND = 'h20, FAULT = 'h28, IRQ_ENABLE = 'h30, WINDOW_SIZE = 'h38, WATCHDOG = 'h3c;
  localparam DATA_MEMORY = 'h10000, CONTROL_MEMORY = 'h80000;

  reg clock = 0, running = 0;
  always #1 clock = !clock;

  // The host

  reg writing = 0, reading = 0;
  reg [19:0] address = 0;
  reg [31:0] value = 0;
  wire write_taken, read_taken, written, read, irq;
  wire [31:0] read_value;

  task access(input write, input [19:0] to, input [31:0] data);
    begin
      {writing, reading, address, value} <= {write, !write, to, data};
      @(posedge clock) while (!write_taken && !read_taken) @(posedge clock);
      {writing, reading} <= 0;
      while (!written && !read) @(posedge clock);
    end
  endtask

  // A memory that serves one burst at a time

  reg [7:0] window[0:IMAGE_BYTES-1];
  reg loads = 0, stores = 0, answers = 0;
  reg [31:0] beat_address = 0;
  reg [7:0] beats_left = 0;
  reg [63:0] rdata = 0;
  wire awvalid, wvalid, wlast, arvalid, rready;
  wire [31:0] awaddr, araddr;
  wire [7:0] arlen, wstrb;
  wire [63:0] wdata;
  wire idle = !loads && !stores && !answers;
  integer lane;

  always @(posedge clock) begin
    answers <= stores && wvalid && wlast;
    if (idle) begin
      {stores, loads, beats_left} <= {awvalid, arvalid && !awvalid, arlen};
      beat_address = awvalid ? awaddr : araddr;
    end else if (loads && rready) begin
      {loads, beats_left} <= {beats_left != 0, beats_left - 8'd1};
      beat_address = beat_address + 8;
    end else if (stores && wvalid) begin
      stores <= !wlast;
      for (lane = 0; lane < 8; lane = lane + 1) if (wstrb[lane]) window[beat_address+lane] = wdata[8*lane+:8];
      beat_address = beat_address + 8;
    end
    for (lane = 0; lane < 8; lane = lane + 1) rdata[8*lane+:8] <= window[(beat_address+lane)%IMAGE_BYTES];
  end

  twistor core (
      .aclk(clock), .aresetn(running), .irq(irq),
      .s_axil_awaddr(address), .s_axil_awprot(3'd0), .s_axil_awvalid(writing), .s_axil_awready(write_taken),
      .s_axil_wdata(value), .s_axil_wstrb(4'hf), .s_axil_wvalid(writing),
      .s_axil_bvalid(written), .s_axil_bready(1'b1),
      .s_axil_araddr(address), .s_axil_arprot(3'd0), .s_axil_arvalid(reading), .s_axil_arready(read_taken),
      .s_axil_rdata(read_value), .s_axil_rvalid(read), .s_axil_rready(1'b1),
      .m_axi_awaddr(awaddr), .m_axi_awvalid(awvalid), .m_axi_awready(idle),
      .m_axi_wdata(wdata), .m_axi_wstrb(wstrb), .m_axi_wlast(wlast), .m_axi_wvalid(wvalid), .m_axi_wready(stores),
      .m_axi_bid(1'b0), .m_axi_bresp(2'd0), .m_axi_bvalid(answers),
      .m_axi_araddr(araddr), .m_axi_arlen(arlen), .m_axi_arvalid(arvalid), .m_axi_arready(idle && !awvalid),
      .m_axi_rid(1'b0), .m_axi_rdata(rdata), .m_axi_rresp(2'd0), .m_axi_rlast(beats_left == 0),
      .m_axi_rvalid(loads), .m_axi_rready(rready)
  );

  reg [31:0] text[0:TEXT_PARTS-1];
  integer part;

  initial begin
    $readmemh("text.hex", text);
    $readmemh("image.hex", window);
    repeat (8) @(posedge clock);
    running <= 1;
    for (part = 0; part < TEXT_PARTS; part = part + 1) access(1, CONTROL_MEMORY + part / 5 * 32 + part % 5 * 4, text[part]);
    access(1, WINDOW_SIZE, IMAGE_BYTES);
    access(1, WATCHDOG, 20000);
    access(1, IRQ_ENABLE, 1);
    access(1, COMMAND, 1);
    wait (irq) @(posedge clock);
    access(0, FAULT, 0);
    $display("fault %0d", read_value);
    access(0, DATA_MEMORY + 4, 0);
    $display("checksum %0d", read_value);
    $writememh("after.hex", window);
    $finish;
  end

  initial #100000 $finish;

endmodule
