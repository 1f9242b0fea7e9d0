// Reads a page of the text from the window, and hands the CU one part of a word in each cycle.
//
// - `wanted_i` stays high, and `page_i` still, until the last part has come or `flush_i` has risen.
// - The page waits until no transfer is unfinished, and then has the bus to itself. The CU queues
//   none meanwhile.
// - A burst that leaves the window is not started, and raises `fault_o` until `flush_i`. After that
//   or an error response, the page's last part never comes.
module tw_dma_pages
  import tw_isa_pkg::*;
  import tw_dma_pkg::*;
#(
    parameter int unsigned PageWords = 128  // a power of two from 2 on
) (
    input logic clk_i,
    input logic flush_i,

    // From the host. Their low bits are 0, or too fine to matter.
    /* verilator lint_off UNUSEDSIGNAL */
    input logic [31:0] window_base_i,
    input logic [31:0] window_size_i,
    input logic [31:0] text_address_i,

    // The CU
    input  logic [TextBits-1:0] page_i,        // its first word
    /* verilator lint_on UNUSEDSIGNAL */
    input  logic                wanted_i,
    output logic                part_valid_o,
    output logic [        31:0] part_o,

    // The rest of the I/O controller
    input  logic transfers_idle_i,
    output logic active_o,          // the bus is the page's
    output logic fault_o,

    // The bus: a burst stays until burst_pop_i takes it
    output logic              burst_valid_o,
    output dma_burst_t        burst_o,
    input  logic              burst_pop_i,
    output logic              wants_beat_o,   // in the next cycle
    input  logic              beat_taken_i,
    input  logic       [63:0] beat_i,
    input  logic              bus_fault_i     // from the cycle after the beat
);

  // A word has five parts, so five bursts of n parts hold n words. Each burst is aligned to its
  // size, and thus never crosses 4 KiB. Addresses here count bursts.
  localparam int unsigned WordParts = 5;
  localparam int unsigned BurstParts = PageWords < 2 * BurstBeats ? PageWords : 2 * BurstBeats;
  localparam int unsigned PageBursts = WordParts * PageWords / BurstParts;
  localparam int unsigned GroupBit = $clog2(BurstParts);
  localparam int unsigned BurstBit = GroupBit + 2;

  typedef logic [TextBits+2-GroupBit:0] index_t;
  typedef logic [32:BurstBit] offset_t;
  typedef logic [$clog2(PageBursts+1)-1:0] count_t;

  logic wanted_q, inside_q, due;
  logic [TextBits-1:GroupBit] group_q;
  logic [1:0] settled_q;
  logic [31:BurstBit] address_q;
  index_t index_q;
  offset_t offset_q;
  count_t left_q;

  assign due = settled_q[1] && left_q != '0 && !burst_pop_i;

  always_ff @(posedge clk_i) begin
    wanted_q <= wanted_i;
    group_q <= page_i[TextBits-1:GroupBit];
    active_o <= !flush_i && wanted_q && (active_o || transfers_idle_i);

    if (!active_o) begin
      index_q <= index_t'(group_q) + (index_t'(group_q) << 2);
      left_q  <= count_t'(PageBursts);
    end else if (burst_pop_i) begin
      index_q <= index_q + 1'b1;
      left_q  <= left_q - 1'b1;
    end

    // These follow the index by one and two cycles.
    offset_q <= offset_t'(text_address_i[31:BurstBit]) + offset_t'(index_q);
    inside_q <= offset_q < offset_t'(window_size_i[31:BurstBit]);
    address_q <= {window_base_i[31:12] + offset_q[31:12], offset_q[11:BurstBit]};
    settled_q <= active_o && !flush_i && !burst_pop_i ? {settled_q[0], 1'b1} : '0;

    burst_valid_o <= !flush_i && due && inside_q;
    fault_o <= !flush_i && due && !inside_q;
  end

  assign burst_o = '{
          beat: 29'(address_q) << (BurstBit - 3),
          beats_m1: $clog2(BurstBeats)'(BurstParts / 2 - 1),
          ends_transfer: 1'b0
      };

  // A beat takes two cycles to leave.

  logic takes, took_q;
  logic [31:0] upper_q;

  assign takes = active_o && beat_taken_i;
  assign wants_beat_o = active_o && !beat_taken_i;

  always_ff @(posedge clk_i) begin
    took_q <= takes;
    upper_q <= beat_i[63:32];
    part_o <= took_q ? upper_q : beat_i[31:0];
    part_valid_o <= !flush_i && !bus_fault_i && (takes || took_q);
  end

`ifndef SYNTHESIS
  assert property (@(posedge clk_i) !flush_i && active_o |-> transfers_idle_i && (wanted_q || left_q == '0))
  else $error("the CU did not wait for its page");
`endif

endmodule
