// Sends the bytes of image.hex to the one-file video input as frames, on a clock of their own. The first frame lacks
// its last line, and two whole ones follow. It prints the registers and the buffer of each one that arrives.
module bench;

  parameter IMAGE_BYTES = 8, COLUMNS = 1, LINES = 2;
  localparam FRAME_BYTES = COLUMNS * LINES, BUFFER_BYTES = (FRAME_BYTES + 127) / 128 * 128;
  localparam ENABLE = 'h04, STATUS = 'h08, RELEASE = 'h0c, WIDTH = 'h10, HEIGHT = 'h14, FIRST_BUFFER = 'h18;
  localparam SECOND_BUFFER = 'h1c, FRAME_NUMBER = 'h20, SHORT_FRAMES = 'h24;

  reg clock = 0, pixel_clock = 0, running = 0;
  always #5 clock = !clock;
  always #7 pixel_clock = !pixel_clock;

  wire writing, reading, write_taken, read_taken, written, answered, irq;
  wire [19:0] address;
  wire [31:0] value, answer;
  bench_host host (.*);

  wire awvalid, awready, wvalid, wready, wlast, bvalid;
  wire [31:0] awaddr;
  wire [7:0] wstrb;
  wire [63:0] wdata;
  bench_memory #(2 * BUFFER_BYTES) buffers (
      .*, .arvalid(1'b0), .arready(), .araddr(0), .arlen(8'd0), .rvalid(), .rready(1'b0), .rlast(), .rdata()
  );

  reg [7:0] pixel = 0;
  reg pixel_valid = 0, starts_frame = 0, ends_line = 0;

  twistor_video video (
      .aclk(clock), .aresetn(running), .irq(irq), .video_aclk(pixel_clock), .video_aresetn(running),
      .s_axis_tdata(pixel), .s_axis_tuser(starts_frame), .s_axis_tlast(ends_line), .s_axis_tvalid(pixel_valid),
      .s_axil_awaddr(address[11:0]), .s_axil_awprot(3'd0), .s_axil_awvalid(writing), .s_axil_awready(write_taken),
      .s_axil_wdata(value), .s_axil_wstrb(4'hf), .s_axil_wvalid(writing),
      .s_axil_bvalid(written), .s_axil_bready(1'b1),
      .s_axil_araddr(address[11:0]), .s_axil_arprot(3'd0), .s_axil_arvalid(reading), .s_axil_arready(read_taken),
      .s_axil_rdata(answer), .s_axil_rvalid(answered), .s_axil_rready(1'b1),
      .m_axi_awaddr(awaddr), .m_axi_awvalid(awvalid), .m_axi_awready(awready),
      .m_axi_wdata(wdata), .m_axi_wstrb(wstrb), .m_axi_wlast(wlast), .m_axi_wvalid(wvalid), .m_axi_wready(wready),
      .m_axi_bid(1'b0), .m_axi_bresp(2'd0), .m_axi_bvalid(bvalid)
  );

  reg [7:0] image[0:IMAGE_BYTES-1];

  task send(input integer first, input integer count);
    integer place;
    begin
      for (place = 0; place < count; place = place + 1) begin
        @(posedge pixel_clock);
        {pixel_valid, starts_frame, ends_line, pixel} <= {1'b1, place == 0, (place + 1) % COLUMNS == 0, image[first+place]};
      end
      @(posedge pixel_clock) pixel_valid <= 0;
      repeat (100) @(posedge pixel_clock);
    end
  endtask

  task receive;
    begin
      wait (irq) @(posedge clock);
      host.show("frame", FRAME_NUMBER);
      host.show("status", STATUS);
      buffers.show(answer[1] * BUFFER_BYTES, FRAME_BYTES);
      host.write(RELEASE, 1);
      repeat (8) @(posedge clock);
    end
  endtask

  initial begin
    $readmemh("image.hex", image);
    repeat (16) @(posedge clock);
    running <= 1;
    host.write(WIDTH, COLUMNS);
    host.write(HEIGHT, LINES);
    host.write(FIRST_BUFFER, 0);
    host.write(SECOND_BUFFER, BUFFER_BYTES);
    host.write(ENABLE, 1);
    send(2 * FRAME_BYTES, FRAME_BYTES - COLUMNS);
    send(0, FRAME_BYTES);
    send(FRAME_BYTES, FRAME_BYTES);
    repeat (2) receive;
    host.show("short", SHORT_FRAMES);
    $finish;
  end

  initial #(100 * FRAME_BYTES + 20000) $finish;

endmodule
