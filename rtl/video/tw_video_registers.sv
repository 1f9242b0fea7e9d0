// The video input's registers (docs/integrate/video.md), behind a tw_axil_port of latency 2.
// A setting is refused while capture is active, and so is a value out of range.
module tw_video_registers
  import tw_video_pkg::*;
(
    input logic clk_i,
    input logic rst_ni,

    // An access: see tw_axil_port
    input  logic        request_i,
    input  logic        write_i,
    input  logic        partial_i,
    input  logic [11:0] address_i,
    input  logic [31:0] wdata_i,
    output logic [31:0] rdata_o,
    output logic        error_o,

    // What the host writes
    output logic        enable_o,
    output logic [15:0] width_o,
    output logic [15:0] height_o,
    output logic [31:7] buffers_o[2],
    output logic        release_o,

    // What it may read
    input logic        ready_i,
    input logic        oldest_i,
    input logic        active_i,
    input logic [31:0] number_i,
    input logic [ 3:0] events_i   // failed, dropped, long, short
);

  logic [31:0] counts_q[4], value;
  logic readable, writable, writes;

  always_comb begin
    {readable, writable, value} = {1'b1, 1'b0, 32'd0};
    case (address_i)
      VIDEO_REG_ID: value = VideoId;
      VIDEO_REG_ENABLE: {writable, value} = {!wdata_i[0] || enable_o || !active_i, 32'(enable_o)};
      VIDEO_REG_STATUS: value = 32'({active_i, oldest_i, ready_i});
      VIDEO_REG_RELEASE: {readable, writable} = 2'b01;
      VIDEO_REG_WIDTH, VIDEO_REG_HEIGHT: begin
        writable = !active_i && wdata_i[31:16] == '0 && wdata_i[15:0] != '0;
        value = {16'd0, address_i == VIDEO_REG_WIDTH ? width_o : height_o};
      end
      VIDEO_REG_FIRST_BUFFER, VIDEO_REG_SECOND_BUFFER: begin
        writable = !active_i && wdata_i[6:0] == '0;
        value = {buffers_o[address_i==VIDEO_REG_SECOND_BUFFER], 7'd0};
      end
      VIDEO_REG_FRAME_NUMBER: value = number_i;
      VIDEO_REG_SHORT_FRAMES: value = counts_q[0];
      VIDEO_REG_LONG_FRAMES: value = counts_q[1];
      VIDEO_REG_DROPPED_FRAMES: value = counts_q[2];
      VIDEO_REG_FAILED_FRAMES: value = counts_q[3];
      default: readable = 1'b0;
    endcase
  end

  assign writes = request_i && write_i && writable && !partial_i;

  always_ff @(posedge clk_i) begin
    if (request_i) {rdata_o, error_o} <= {value, write_i ? !writes : !readable};
    release_o <= writes && address_i == VIDEO_REG_RELEASE;

    if (!rst_ni) begin
      {enable_o, width_o, height_o, buffers_o[0], buffers_o[1]} <= {1'b0, 16'd1, 16'd1, 50'd0};
    end else if (writes) begin
      if (address_i == VIDEO_REG_ENABLE) enable_o <= wdata_i[0];
      if (address_i == VIDEO_REG_WIDTH) width_o <= wdata_i[15:0];
      if (address_i == VIDEO_REG_HEIGHT) height_o <= wdata_i[15:0];
      if (address_i == VIDEO_REG_FIRST_BUFFER) buffers_o[0] <= wdata_i[31:7];
      if (address_i == VIDEO_REG_SECOND_BUFFER) buffers_o[1] <= wdata_i[31:7];
    end

    for (int n = 0; n < 4; n++) begin
      if (!rst_ni || (writes && address_i == VIDEO_REG_ENABLE && wdata_i[0] && !enable_o)) counts_q[n] <= '0;
      else if (events_i[n]) counts_q[n] <= counts_q[n] + 1'b1;
    end
  end

endmodule
