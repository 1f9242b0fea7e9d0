// Shares a tw_sdram between the core's AXI4 master and the link's single words, which go first.
//
// It serves what the core does, no more: one ID, and incrementing bursts of whole beats that stay in
// 4 KiB. An address past the SDRAM's 32 MiB is answered with an error, and writes nothing.
module tw_sdram_port
  import tw_axi_pkg::*;
(
    input logic clk_i,
    input logic rst_ni,

    // The core
    /* verilator lint_off UNUSEDSIGNAL */  // All its bursts are of one kind.
    input  axi_req_t axi_i,
    /* verilator lint_on UNUSEDSIGNAL */
    output axi_rsp_t axi_o,

    // The link: a pulse asks, the rest holds, and a pulse answers
    input  logic        word_access_i,
    input  logic        word_write_i,
    input  logic [31:0] word_address_i,
    input  logic [31:0] word_wdata_i,
    output logic        word_done_o,
    output logic [31:0] word_rdata_o,
    output logic        word_error_o,

    // The SDRAM's controller, which returns the tag of each read
    output logic        valid_o,
    input  logic        ready_i,
    output logic        write_o,
    output logic [24:3] address_o,
    output logic [63:0] wdata_o,
    output logic [ 7:0] strobes_o,
    output logic [ 2:0] tag_o,
    input  logic        read_valid_i,
    input  logic [63:0] rdata_i,
    input  logic [ 2:0] tag_i
);

  typedef struct packed {logic for_link, last, outside;} tag_t;

  logic word_waits_q, reading_q, writing_q, outside_q, read_room, core_moves, read_outside;
  logic [24:3] address_q;
  logic [7:0] beats_left_q;
  logic [31:0] next_address;
  logic awready, wready, bvalid_q, arready, rvalid, rlast;
  logic [63:0] rdata;
  tag_t answered;

  assign answered = tag_i;
  assign awready = !reading_q && !writing_q && !bvalid_q;
  assign arready = awready && !axi_i.aw.valid;
  assign next_address = axi_i.aw.valid ? axi_i.aw.addr : axi_i.ar.addr;
  assign wready = writing_q && ready_i && !word_waits_q;
  assign core_moves = ready_i && !word_waits_q && valid_o;
  assign word_error_o = word_address_i[31:25] != '0 || word_address_i[1:0] != '0;

  always_comb begin
    if (word_waits_q) begin
      {valid_o, write_o, address_o, wdata_o} = {1'b1, word_write_i, word_address_i[24:3], {2{word_wdata_i}}};
      strobes_o = word_error_o ? '0 : word_address_i[2] ? 8'hf0 : 8'h0f;
    end else begin
      {valid_o, write_o} = {(reading_q && read_room) || (writing_q && axi_i.w.valid), writing_q};
      {address_o, wdata_o, strobes_o} = {address_q, axi_i.w.data, outside_q ? 8'd0 : axi_i.w.strb};
    end
  end

  assign tag_o = tag_t'{for_link: word_waits_q, last: beats_left_q == '0, outside: outside_q};

  always_ff @(posedge clk_i) begin
    if (awready) begin
      {writing_q, reading_q} <= {axi_i.aw.valid, axi_i.ar.valid && arready};
      {outside_q, address_q, beats_left_q} <= {next_address[31:25] != '0, next_address[24:3], axi_i.ar.len};
    end else if (core_moves) begin
      {address_q[11:3], beats_left_q} <= {address_q[11:3] + 1'b1, beats_left_q - 1'b1};
      {writing_q, reading_q} <= {writing_q && !axi_i.w.last, reading_q && beats_left_q != '0};
    end
    bvalid_q <= (core_moves && writing_q && axi_i.w.last) || (bvalid_q && !axi_i.bready);

    word_waits_q <= word_access_i || (word_waits_q && !ready_i);
    word_done_o <= word_write_i ? word_waits_q && ready_i : read_valid_i && answered.for_link;
    word_rdata_o <= word_address_i[2] ? rdata_i[63:32] : rdata_i[31:0];

    if (!rst_ni) {word_waits_q, reading_q, writing_q, bvalid_q} <= '0;
  end

  // The margin covers the reads that are on their way.
  tw_fifo #(.Width(66), .Depth(16), .Margin(6)) u_reads (
      .clk_i,
      .clear_i(!rst_ni),
      .push_i (read_valid_i && !answered.for_link),
      .data_i ({answered.last, answered.outside, rdata_i}),
      .room_o (read_room),
      .valid_o(rvalid),
      .data_o ({rlast, read_outside, rdata}),
      .pop_i  (axi_i.rready)
  );

  assign axi_o = '{
          awready: awready,
          wready: wready,
          b: '{valid: bvalid_q, resp: outside_q ? AXI_SLAVE_ERROR : AXI_OKAY},
          arready: arready,
          r: '{valid: rvalid, data: rdata, resp: read_outside ? AXI_SLAVE_ERROR : AXI_OKAY, last: rlast}
      };

  logic unused_address;
  assign unused_address = ^next_address[2:0];

endmodule
