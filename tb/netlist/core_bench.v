// Runs the program of text.hex on the one-file core: from control memory if it FITS, and then from the window, which
// begins with image.hex. The first word of data memory is the image's address. Each run prints the fault, the second
// word and the image.
module bench;

  parameter TEXT_PARTS = 5, IMAGE_BYTES = 128, FITS = 1;
  localparam TEXT_ROOM = 16384;
  localparam COMMAND = 'h20, FAULT = 'h28, IRQ_ENABLE = 'h30, WINDOW_SIZE = 'h38, WATCHDOG = 'h3c;
  localparam TEXT_ADDRESS = 'h40, TEXT_WORDS = 'h44, DATA_MEMORY = 'h10000, CONTROL_MEMORY = 'h80000;

  reg clock = 0, running = 0;
  always #1 clock = !clock;

  wire writing, reading, write_taken, read_taken, written, answered, irq;
  wire [19:0] address;
  wire [31:0] value, answer;
  bench_host host (.*);

  wire awvalid, awready, wvalid, wready, wlast, bvalid, arvalid, arready, rvalid, rready, rlast;
  wire [31:0] awaddr, araddr;
  wire [7:0] arlen, wstrb;
  wire [63:0] wdata, rdata;
  bench_memory #(IMAGE_BYTES + TEXT_ROOM) window (.*);

  twistor core (
      .aclk(clock), .aresetn(running), .irq(irq),
      .s_axil_awaddr(address), .s_axil_awprot(3'd0), .s_axil_awvalid(writing), .s_axil_awready(write_taken),
      .s_axil_wdata(value), .s_axil_wstrb(4'hf), .s_axil_wvalid(writing),
      .s_axil_bvalid(written), .s_axil_bready(1'b1),
      .s_axil_araddr(address), .s_axil_arprot(3'd0), .s_axil_arvalid(reading), .s_axil_arready(read_taken),
      .s_axil_rdata(answer), .s_axil_rvalid(answered), .s_axil_rready(1'b1),
      .m_axi_awaddr(awaddr), .m_axi_awvalid(awvalid), .m_axi_awready(awready),
      .m_axi_wdata(wdata), .m_axi_wstrb(wstrb), .m_axi_wlast(wlast), .m_axi_wvalid(wvalid), .m_axi_wready(wready),
      .m_axi_bid(1'b0), .m_axi_bresp(2'd0), .m_axi_bvalid(bvalid),
      .m_axi_araddr(araddr), .m_axi_arlen(arlen), .m_axi_arvalid(arvalid), .m_axi_arready(arready),
      .m_axi_rid(1'b0), .m_axi_rdata(rdata), .m_axi_rresp(2'd0), .m_axi_rlast(rlast),
      .m_axi_rvalid(rvalid), .m_axi_rready(rready)
  );

  reg [31:0] text[0:TEXT_PARTS-1];
  integer part;

  task run;
    begin
      $readmemh("image.hex", window.bytes, 0, IMAGE_BYTES - 1);
      host.write(DATA_MEMORY, 0);
      host.write(DATA_MEMORY + 4, 0);
      host.write(COMMAND, 1);
      repeat (8) @(posedge clock);
      wait (irq) @(posedge clock);
      host.show("fault", FAULT);
      host.show("checksum", DATA_MEMORY + 4);
      window.show(0, IMAGE_BYTES);
    end
  endtask

  initial begin
    $readmemh("text.hex", text);
    repeat (8) @(posedge clock);
    running <= 1;
    host.write(WINDOW_SIZE, IMAGE_BYTES + TEXT_ROOM);
    host.write(WATCHDOG, 20000);
    host.write(IRQ_ENABLE, 1);
    if (FITS) begin
      for (part = 0; part < TEXT_PARTS; part = part + 1) host.write(CONTROL_MEMORY + part / 5 * 32 + part % 5 * 4, text[part]);
      run;
    end

    // The core must replace this illegal word.
    for (part = 0; part < 5; part = part + 1) host.write(CONTROL_MEMORY + 4 * part, -1);
    for (part = 0; part < TEXT_ROOM; part = part + 1) begin
      window.bytes[IMAGE_BYTES+part] = part / 4 < TEXT_PARTS ? text[part/4] >> part % 4 * 8 : 0;
    end
    host.write(TEXT_ADDRESS, IMAGE_BYTES);
    host.write(TEXT_WORDS, TEXT_PARTS / 5);
    run;
    $finish;
  end

  initial #50000 $finish;

endmodule
