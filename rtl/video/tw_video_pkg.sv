// The video input's registers.
// Written by `make generate` from the tables in sw/isa. Do not edit.
package tw_video_pkg;

  /* verilator lint_off UNUSEDPARAM */  // A design may have no video input.
  localparam logic [31:0] VideoId = 32'h54575649;
  localparam logic [11:0] VIDEO_REG_ID = 12'h000;
  localparam logic [11:0] VIDEO_REG_ENABLE = 12'h004;
  localparam logic [11:0] VIDEO_REG_STATUS = 12'h008;
  localparam logic [11:0] VIDEO_REG_RELEASE = 12'h00c;
  localparam logic [11:0] VIDEO_REG_WIDTH = 12'h010;
  localparam logic [11:0] VIDEO_REG_HEIGHT = 12'h014;
  localparam logic [11:0] VIDEO_REG_FIRST_BUFFER = 12'h018;
  localparam logic [11:0] VIDEO_REG_SECOND_BUFFER = 12'h01c;
  localparam logic [11:0] VIDEO_REG_FRAME_NUMBER = 12'h020;
  localparam logic [11:0] VIDEO_REG_SHORT_FRAMES = 12'h024;
  localparam logic [11:0] VIDEO_REG_LONG_FRAMES = 12'h028;
  localparam logic [11:0] VIDEO_REG_DROPPED_FRAMES = 12'h02c;
  localparam logic [11:0] VIDEO_REG_FAILED_FRAMES = 12'h030;
  /* verilator lint_on UNUSEDPARAM */

endpackage
