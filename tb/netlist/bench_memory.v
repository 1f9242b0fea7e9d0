// A memory on an AXI4 port, which serves one burst at a time.
module bench_memory #(
    parameter BYTES = 8
) (
    input             clock, running,
    input             awvalid, wvalid, wlast, arvalid, rready,
    input      [31:0] awaddr, araddr,
    input      [ 7:0] arlen, wstrb,
    input      [63:0] wdata,
    output            awready, arready, rlast,
    output reg        wready = 0,
    output reg        bvalid = 0,
    output reg        rvalid = 0,
    output reg [63:0] rdata = 0
);

  reg [7:0] bytes[0:BYTES-1];
  reg [31:0] address = 0;
  reg [7:0] beats_left = 0;
  integer lane;

  assign awready = running && !rvalid && !wready && !bvalid;
  assign arready = awready && !awvalid;
  assign rlast = beats_left == 0;

  always @(posedge clock) begin
    bvalid <= wready && wvalid && wlast;
    if (awready) begin
      {wready, rvalid, beats_left} <= {awvalid, arvalid && !awvalid, arlen};
      address = awvalid ? awaddr : araddr;
    end else if (rvalid && rready) begin
      {rvalid, beats_left} <= {!rlast, beats_left - 8'd1};
      address = address + 8;
    end else if (wready && wvalid) begin
      wready <= !wlast;
      for (lane = 0; lane < 8; lane = lane + 1) if (wstrb[lane]) bytes[address+lane] = wdata[8*lane+:8];
      address = address + 8;
    end
    for (lane = 0; lane < 8; lane = lane + 1) rdata[8*lane+:8] <= bytes[(address+lane)%BYTES];
  end

  task show(input integer first, input integer count);
    integer place;
    for (place = first; place < first + count; place = place + 1) $display("%h", bytes[place]);
  endtask

endmodule
