// The I/O controller: runs transfers (docs/program/instructions.md) between an AXI4 master port and either
// the PEs' local memories or the CU's data memory. Between transfers, it reads pages of a long program.
//
//                                              pages <---------+
//                                                              v
//   commands -> rows -> splitter -+-> bursts ----------------> bus <-> AXI
//                                 |                            |  ^
//                                 +-> dealer -- routes -> unpacker  merger
//                                       |                      v  ^
//                                       +----- segments -----> 4 lanes <-> local and data memory
//
// The upper left half plans: it runs ahead of the data, a group of four elements a cycle, and leaves
// its plan in queues. A read starts only when the lanes have room for it, and a write only when all
// its data is at hand, so a busy array never holds up the bus.
//
// - A command is a dmaset or a transfer.
// - Transfers take effect in order. Those of one mode (load or store, local or data memory) overlap;
//   a change of mode waits for all earlier transfers to finish.
// - A row that is misaligned, or leaves the window or data memory, is not started and raises
//   range_fault_o. An error response raises bus_fault_o. Both stay high until clear_i, and the
//   transfer at fault never finishes. Whole beats are read, so a load may fetch (and drop) the bytes
//   that share a beat with the window's last.
// - A page that leaves the window raises text_fault_o in the same way. tw_dma_pages has its rules.
// - clear_i drops all commands and the page. Bursts already offered to the bus complete, with their
//   proper data, before idle_o rises. New commands may be queued from the next cycle on.
// - The reset is synchronous, and the bus is reset with it.
// - Every output comes straight from a register.
module tw_dma
  import tw_isa_pkg::*;
  import tw_axi_pkg::*;
  import tw_dma_pkg::*;
#(
    parameter  int unsigned Side       = 8,
    parameter  int unsigned LocalWords = 2048,
    parameter  int unsigned DataBytes  = 16384,
    parameter  int unsigned PageWords  = 128,
    localparam int unsigned LanePeBits = $clog2(Side * Side / Lanes),
    localparam int unsigned LocalBits  = $clog2(LocalWords),
    localparam int unsigned DataBits   = $clog2(DataBytes / 2)
) (
    input logic clk_i,
    input logic rst_ni,

    // Control unit
    input  logic                command_valid_i,
    input  dma_command_t        command_i,
    output logic                room_o,           // at least 8 more commands fit
    input  logic                release_i,        // lets one more transfer start
    output logic                finished_o,       // a pulse for each transfer, in order
    input  logic         [31:0] window_base_i,    // a multiple of 4096
    input  logic         [31:0] window_size_i,    // both change only while idle_o
    input  logic                clear_i,
    output logic                idle_o,           // falls the cycle after a transfer or clear_i
    output logic                range_fault_o,
    output logic                bus_fault_o,
    output logic                read_beat_o,
    output logic                write_beat_o,

    // Pages
    input  logic [        31:0] text_address_i,
    input  logic                page_wanted_i,
    input  logic [TextBits-1:0] page_i,
    output logic                part_valid_o,
    output logic [        31:0] part_o,
    output logic                text_fault_o,

    // Data memory, in half words; data_rdata_i answers two cycles after data_en_o
    output logic                data_en_o,
    output logic                data_we_o,
    output logic [DataBits-1:0] data_addr_o,
    output logic [        15:0] data_wdata_o,
    input  logic [        15:0] data_rdata_i,

    // Local memories; reads are answered in order, after 1 to 8 cycles
    input  logic                             lane_free_i,    // the next cycle's requests are served
    output logic [Lanes-1:0]                 lane_valid_o,
    output logic [Lanes-1:0]                 lane_write_o,
    output logic [Lanes-1:0][LanePeBits-1:0] lane_pe_o,      // PE / Lanes
    output logic [Lanes-1:0][ LocalBits-1:0] lane_addr_o,
    output logic [Lanes-1:0][          15:0] lane_wdata_o,
    input  logic [Lanes-1:0]                 lane_rvalid_i,
    input  logic [Lanes-1:0][          15:0] lane_rdata_i,

    // External memory
    output axi_req_t axi_o,
    input  axi_rsp_t axi_i
);

  if (!(Side inside {4, 8, 16}) || LocalWords != 2 ** LocalBits || LocalWords > 65536 ||
      DataBytes < 4 || DataBytes > 65536) begin : gen_illegal
    $error("tw_dma: Side must be 4, 8 or 16, LocalWords a power of two, and no memory over 64 Ki");
  end

  // A lane must hold most of a transfer for all four to work at once.
  localparam int unsigned LaneDepth = 256;
  // Routes only have to cover the groups that are on the bus.
  localparam int unsigned RouteDepth = 128;
  // Groups that may still follow a fall of room, or sit in registers behind a queue. With this margin
  // on the segments and routes, the lanes' queues of data cannot overflow.
  localparam int unsigned QueueMargin = 16;
  localparam int unsigned TallyBits = $clog2(TransferQueueDepth) + 1;

  // clear_q empties the command queue. flush_q holds all that follows it until the bus is quiet.
  logic clear, clear_q, flush_q, bus_quiet;
  assign clear = clear_i || !rst_ni;

  always_ff @(posedge clk_i) begin
    clear_q <= clear;
    flush_q <= clear || (flush_q && !bus_quiet);
  end

  // Planning

  logic job_valid, job_started, job_done, jobs_idle;
  dma_job_t job;

  tw_dma_commands u_commands (
      .clk_i,
      .clear_i   (clear_q),
      .command_valid_i,
      .command_i,
      .room_o,
      .release_i,
      .finished_i(finished_o),
      .idle_o    (jobs_idle),
      .valid_o   (job_valid),
      .job_o     (job),
      .started_i (job_started),
      .pop_i     (job_done)
  );

  logic row_valid, row_ready, skipped, range_fault;
  dma_row_t  row;
  dma_mode_t mode;

  tw_dma_rows #(
      .DataBytes(DataBytes),
      .TallyBits(TallyBits + 1)
  ) u_rows (
      .clk_i,
      .flush_i    (flush_q),
      .window_base_i,
      .window_size_i,
      .job_valid_i(job_valid),
      .job_i      (job),
      .started_o  (job_started),
      .done_o     (job_done),
      .finished_i (finished_o),
      .skipped_o  (skipped),
      .fault_o    (range_fault),
      .mode_o     (mode),
      .valid_o    (row_valid),
      .row_o      (row),
      .ready_i    (row_ready)
  );

  logic room_q, burst_room, route_room, group_valid;
  logic [Lanes-1:0] segment_room;
  dma_group_t group;

  always_ff @(posedge clk_i) room_q <= burst_room && route_room && &segment_room;

  tw_dma_splitter u_splitter (
      .clk_i,
      .flush_i    (flush_q),
      .row_valid_i(row_valid),
      .row_i      (row),
      .row_ready_o(row_ready),
      .room_i     (room_q),
      .valid_o    (group_valid),
      .group_o    (group)
  );

  logic burst_ended, burst_valid, burst_pop;
  dma_burst_t burst;

  tw_dma_bursts u_bursts (
      .clk_i,
      .flush_i      (flush_q),
      .group_valid_i(group_valid),
      .group_i      (group),
      .room_o       (burst_room),
      .ended_o      (burst_ended),
      .valid_o      (burst_valid),
      .burst_o      (burst),
      .pop_i        (burst_pop)
  );

  logic route_push, route_valid, unpacker_ready, merger_ready;
  logic [Lanes-1:0] segment_push;
  dma_segment_t [Lanes-1:0] segments;
  dma_row_start_t [Lanes-1:0] row_starts;
  dma_route_t new_route, route;

  tw_dma_dealer u_dealer (
      .clk_i,
      .flush_i        (flush_q),
      .store_i        (mode.store),
      .group_valid_i  (group_valid),
      .group_i        (group),
      .burst_ended_i  (burst_ended),
      .route_valid_o  (route_push),
      .route_o        (new_route),
      .segment_valid_o(segment_push),
      .segment_o      (segments),
      .row_start_o    (row_starts)
  );

  tw_fifo #(
      .Width ($bits(dma_route_t)),
      .Depth (RouteDepth),
      .Margin(QueueMargin)
  ) u_routes (
      .clk_i,
      .clear_i(flush_q),
      .push_i (route_push),
      .data_i (new_route),
      .room_o (route_room),
      .valid_o(route_valid),
      .data_o (route),
      .pop_i  (mode.store ? merger_ready : unpacker_ready)
  );

  // Moving

  logic bus_fault, store_finished, beat_push, beat_room, read_ready;
  logic [Lanes-1:0] loaded_push, stored_valid, stored_pop;
  dma_words_t loaded;
  dma_words_t [Lanes-1:0] stored;
  dma_beat_t beat;

  logic paging, text_fault, page_burst_valid, page_wants_beat;
  dma_burst_t page_burst;

  tw_dma_pages #(
      .PageWords(PageWords)
  ) u_pages (
      .clk_i,
      .flush_i         (flush_q),
      .window_base_i,
      .window_size_i,
      .text_address_i,
      .page_i,
      .wanted_i        (page_wanted_i),
      .part_valid_o,
      .part_o,
      .transfers_idle_i(jobs_idle),
      .active_o        (paging),
      .fault_o         (text_fault),
      .burst_valid_o   (page_burst_valid),
      .burst_o         (page_burst),
      .burst_pop_i     (burst_pop),
      .wants_beat_o    (page_wants_beat),
      .beat_taken_i    (axi_i.r.valid && read_ready),
      .beat_i          (axi_i.r.data),
      .bus_fault_i     (bus_fault)
  );

  tw_dma_unpacker u_unpacker (
      .clk_i,
      .flush_i      (flush_q),
      .route_valid_i(route_valid && !mode.store),
      .route_i      (route),
      .route_ready_o(unpacker_ready),
      .beat_valid_i (axi_i.r.valid),
      .beat_i       (axi_i.r.data),
      .beat_ready_o (read_ready),
      .page_wants_i (page_wants_beat),
      .fault_i      (bus_fault),
      .push_o       (loaded_push),
      .words_o      (loaded)
  );

  tw_dma_merger u_merger (
      .clk_i,
      .flush_i      (flush_q),
      .route_valid_i(route_valid && mode.store),
      .route_i      (route),
      .route_ready_o(merger_ready),
      .lane_valid_i (stored_valid),
      .lane_words_i (stored),
      .lane_pop_o   (stored_pop),
      .room_i       (beat_room),
      .valid_o      (beat_push),
      .beat_o       (beat)
  );

  tw_dma_bus u_bus (
      .clk_i,
      .rst_ni,
      .flush_i         (flush_q),
      .store_i         (mode.store && !paging),
      .quiet_o         (bus_quiet),
      .fault_o         (bus_fault),
      .store_finished_o(store_finished),
      .read_beat_o,
      .write_beat_o,
      .burst_valid_i   (burst_valid || page_burst_valid),
      .burst_i         (paging ? page_burst : burst),
      .burst_pop_o     (burst_pop),
      .beat_push_i     (beat_push),
      .beat_i          (beat),
      .beat_room_o     (beat_room),
      .read_ready_i    (read_ready),
      .axi_o,
      .axi_i
  );

  logic load_finished;
  logic [Lanes-1:0] lane_ahead;  // it has done its part of the oldest load
  logic [1:0] data_read_q;

  assign load_finished = &lane_ahead;
  always_ff @(posedge clk_i) data_read_q <= {data_read_q[0], data_en_o && !data_we_o};

  for (genvar lane = 0; lane < Lanes; lane++) begin : gen_lane
    localparam bit HasData = lane == 0;
    localparam int unsigned AddressBits = HasData && DataBits > LocalBits ? DataBits : LocalBits;

    logic from_data, data_valid, load_ended;
    logic [AddressBits-1:0] address;
    dma_mode_t lane_mode;

    // The lanes lie far apart. A mode's first segment comes long after this copy has followed.
    tw_repeater #(
        .Width($bits(dma_mode_t))
    ) u_mode (
        .clk_i,
        .value_i(mode),
        .value_o(lane_mode)
    );

    assign from_data = HasData && lane_mode.data;

    tw_dma_lane #(
        .PeBits     (LanePeBits),
        .AddressBits(AddressBits),
        .Depth      (LaneDepth),
        .Margin     (QueueMargin)
    ) u_lane (
        .clk_i,
        .flush_i       (flush_q),
        .mode_i        ({lane_mode.store, from_data}),
        .segment_push_i(segment_push[lane]),
        .segment_i     (segments[lane]),
        .row_start_i   (row_starts[lane]),
        .room_o        (segment_room[lane]),
        .load_ended_o  (load_ended),
        .loaded_push_i (loaded_push[lane]),
        .loaded_i      (loaded),
        .stored_valid_o(stored_valid[lane]),
        .stored_o      (stored[lane]),
        .stored_pop_i  (stored_pop[lane]),
        .free_i        (lane_free_i),
        .local_valid_o (lane_valid_o[lane]),
        .data_valid_o  (data_valid),
        .write_o       (lane_write_o[lane]),
        .pe_o          (lane_pe_o[lane]),
        .address_o     (address),
        .wdata_o       (lane_wdata_o[lane]),
        .rvalid_i      (from_data ? data_read_q[1] : lane_rvalid_i[lane]),
        .rdata_i       (from_data ? data_rdata_i : lane_rdata_i[lane])
    );

    tw_tally #(
        .Bits(TallyBits)
    ) u_ahead (
        .clk_i,
        .clear_i(flush_q),
        .up_i   (load_ended),
        .down_i (load_finished),
        .any_o  (lane_ahead[lane])
    );

    assign lane_addr_o[lane] = address[LocalBits-1:0];

    if (HasData) begin : gen_data
      assign data_en_o = data_valid;
      assign data_we_o = lane_write_o[lane];
      assign data_addr_o = address[DataBits-1:0];
      assign data_wdata_o = lane_wdata_o[lane];
    end else begin : gen_no_data
      logic unused_data_valid;
      assign unused_data_valid = data_valid;
    end
  end

  // Reports end with clear_i, a cycle before the units see it.
  logic reporting;
  assign reporting = !clear && !flush_q;

  always_ff @(posedge clk_i) begin
    finished_o <= reporting && (load_finished || store_finished || skipped);
    range_fault_o <= reporting && range_fault;
    text_fault_o <= reporting && text_fault;
    bus_fault_o <= reporting && bus_fault;
    idle_o <= reporting && jobs_idle;
  end

`ifndef SYNTHESIS
  assert property (@(posedge clk_i) reporting && !jobs_idle |-> window_base_i[11:0] == '0)
  else $error("the window's base is no multiple of 4096");
  assert property (@(posedge clk_i) reporting && job_valid |-> $stable({window_base_i, window_size_i}))
  else $error("the window changed under a transfer");
`endif

endmodule
