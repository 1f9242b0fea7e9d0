// Twistor: a control unit, an array of Side x Side PEs and an I/O controller, between an AXI4-Lite
// port for the host and a 64-bit AXI4 master. docs/internals/architecture.md describes the units, and
// docs/integrate/host-interface.md the registers.
//
// There is one clock. The reset is synchronous, must last at least eight cycles, and must also reset
// whatever answers the master port. It keeps the contents of the memories.
module tw_core
  import tw_isa_pkg::*;
  import tw_axi_pkg::*;
  import tw_cu_pkg::*;
  import tw_dma_pkg::*;
  import tw_host_pkg::*;
#(
    parameter int Side         = 8,      // 4, 8 or 16
    parameter int LocalWords   = 2048,   // in each PE; like the rest, a power of two
    parameter int ControlWords = 4096,
    parameter int DataBytes    = 16384,
    parameter int TableWords   = 1024    // in each row
) (
    input  logic clk_i,
    input  logic rst_ni,
    output logic irq_o,

    // From the host
    input  axil_req_t axil_i,
    output axil_rsp_t axil_o,

    // To external memory
    output axi_req_t axi_o,
    input  axi_rsp_t axi_i
);

  function automatic bit is_power_of_two_in(int value, int least, int most);
    return value >= least && value <= most && (value & (value - 1)) == 0;
  endfunction

  if (!is_power_of_two_in(Side, 4, 16)) begin : g_bad_side
    $error("Side must be 4, 8 or 16");
  end
  if (!is_power_of_two_in(LocalWords, 16, 65536)) begin : g_bad_local_words
    $error("LocalWords must be a power of two from 16 to 65536");
  end
  if (!is_power_of_two_in(ControlWords, 16, 16384)) begin : g_bad_control_words
    $error("ControlWords must be a power of two from 16 to 16384");
  end
  if (!is_power_of_two_in(DataBytes, 16, 65536)) begin : g_bad_data_bytes
    $error("DataBytes must be a power of two from 16 to 65536");
  end
  if (!is_power_of_two_in(TableWords, 2, 65536)) begin : g_bad_table_words
    $error("TableWords must be a power of two from 2 to 65536");
  end

  localparam int ControlBits = $clog2(ControlWords);
  localparam int DataBits = $clog2(DataBytes / 4);

  // Between the host's side and the units
  logic busy, run, stopped, clear, control_write, data_write;
  logic array_idle, dma_idle, range_fault, text_fault, bus_fault, new_text;
  logic [ControlBits-1:0] control_address;
  logic [2:0] control_part;
  logic [DataBits-1:0] data_address;
  logic [31:0] host_wdata, host_rdata, position, window_base, window_size, text_address;
  pc_t text_words;
  fault_e cu_fault;
  cu_wait_t cu_wait;
  activity_t activity;

  // Between the CU and the array
  logic op_valid, transfer, scalar_we, array_room, result_valid;
  array_op_t op;
  logic [3:0] stage;
  logic [4:0] scalar_addr;
  logic [17:0] scalar_data;
  logic [31:0] result;

  // Between the CU and the I/O controller
  logic command_valid, transfer_room, transfer_ends, dma_data_en, dma_data_we;
  dma_command_t command;
  logic [DataBits:0] dma_data_addr;
  logic [15:0] dma_data_wdata, dma_data_rdata;
  logic page_wanted, part_valid;
  text_word_t page;
  logic [31:0] part;

  // Between the array and the I/O controller
  logic transfer_released, lane_free;
  logic [Lanes-1:0] lane_valid, lane_write, lane_rvalid;
  logic [Lanes-1:0][$clog2(Side*Side/Lanes)-1:0] lane_pe;
  logic [Lanes-1:0][$clog2(LocalWords)-1:0] lane_addr;
  logic [Lanes-1:0][15:0] lane_wdata, lane_rdata;

  tw_host #(
      .Side        (Side),
      .LocalWords  (LocalWords),
      .ControlWords(ControlWords),
      .DataBytes   (DataBytes),
      .TableWords  (TableWords)
  ) u_host (
      .clk_i,
      .rst_ni,
      .irq_o,
      .axil_i,
      .axil_o,
      .busy_o           (busy),
      .control_address_o(control_address),
      .control_part_o   (control_part),
      .data_address_o   (data_address),
      .wdata_o          (host_wdata),
      .control_write_o  (control_write),
      .data_write_o     (data_write),
      .data_i           (host_rdata),
      .run_o            (run),
      .stopped_i        (stopped),
      .cu_fault_i       (cu_fault),
      .position_i       (position),
      .wait_i           (cu_wait),
      .text_words_o     (text_words),
      .new_text_o       (new_text),
      .clear_o          (clear),
      .window_base_o    (window_base),
      .window_size_o    (window_size),
      .text_address_o   (text_address),
      .array_idle_i     (array_idle),
      .dma_idle_i       (dma_idle),
      .range_fault_i    (range_fault),
      .text_fault_i     (text_fault),
      .bus_fault_i      (bus_fault),
      .activity_i       (activity)
  );

  tw_cu #(
      .Side        (Side),
      .ControlWords(ControlWords),
      .DataBytes   (DataBytes)
  ) u_cu (
      .clk_i,
      .run_i                 (run),
      .stopped_o             (stopped),
      .fault_o               (cu_fault),
      .position_o            (position),
      .retired_o             (activity.retired),
      .wait_o                (cu_wait),
      .host_i                (!busy),
      .host_control_write_i  (control_write),
      .host_control_address_i(control_address),
      .host_control_part_i   (control_part),
      .host_data_write_i     (data_write),
      .host_data_address_i   (data_address),
      .host_wdata_i          (host_wdata),
      .host_rdata_o          (host_rdata),
      .text_words_i          (text_words),
      .new_text_i            (new_text),
      .op_valid_o            (op_valid),
      .op_o                  (op),
      .stage_o               (stage),
      .transfer_o            (transfer),
      .scalar_we_o           (scalar_we),
      .scalar_addr_o         (scalar_addr),
      .scalar_data_o         (scalar_data),
      .array_room_i          (array_room),
      .result_valid_i        (result_valid),
      .result_i              (result),
      .command_valid_o       (command_valid),
      .command_o             (command),
      .transfer_room_i       (transfer_room),
      .transfer_ends_i       (transfer_ends),
      .dma_write_i           (dma_data_en && dma_data_we),
      .dma_address_i         (dma_data_addr),
      .dma_wdata_i           (dma_data_wdata),
      .dma_rdata_o           (dma_data_rdata),
      .page_wanted_o         (page_wanted),
      .page_o                (page),
      .part_valid_i          (part_valid),
      .part_i                (part)
  );

  tw_array #(
      .Side      (Side),
      .LocalWords(LocalWords),
      .TableWords(TableWords)
  ) u_array (
      .clk_i,
      .rst_ni,
      .clear_i         (clear),
      .idle_o          (array_idle),
      .op_valid_i      (op_valid),
      .op_i            (op),
      .stage_i         (stage),
      .transfer_i      (transfer),
      .scalar_we_i     (scalar_we),
      .scalar_addr_i   (scalar_addr),
      .scalar_data_i   (scalar_data),
      .room_o          (array_room),
      .result_valid_o  (result_valid),
      .result_o        (result),
      .release_o       (transfer_released),
      .lane_free_o     (lane_free),
      .lane_valid_i    (lane_valid),
      .lane_write_i    (lane_write),
      .lane_pe_i       (lane_pe),
      .lane_addr_i     (lane_addr),
      .lane_wdata_i    (lane_wdata),
      .lane_rvalid_o   (lane_rvalid),
      .lane_rdata_o    (lane_rdata),
      .issued_o        (activity.issued),
      .multiplied_o    (activity.multiplied),
      .stall_register_o(activity.stall_register),
      .stall_memory_o  (activity.stall_memory),
      .stall_table_o   (activity.stall_table),
      .stage_o         (activity.stage)
  );

  tw_dma #(
      .Side      (Side),
      .LocalWords(LocalWords),
      .DataBytes (DataBytes),
      .PageWords (page_words(ControlWords))
  ) u_dma (
      .clk_i,
      .rst_ni,
      .command_valid_i(command_valid),
      .command_i      (command),
      .room_o         (transfer_room),
      .release_i      (transfer_released),
      .finished_o     (transfer_ends),
      .window_base_i  (window_base),
      .window_size_i  (window_size),
      .clear_i        (clear),
      .idle_o         (dma_idle),
      .range_fault_o  (range_fault),
      .bus_fault_o    (bus_fault),
      .read_beat_o    (activity.read_beat),
      .write_beat_o   (activity.write_beat),
      .text_address_i (text_address),
      .page_wanted_i  (page_wanted),
      .page_i         (page),
      .part_valid_o   (part_valid),
      .part_o         (part),
      .text_fault_o   (text_fault),
      .data_en_o      (dma_data_en),
      .data_we_o      (dma_data_we),
      .data_addr_o    (dma_data_addr),
      .data_wdata_o   (dma_data_wdata),
      .data_rdata_i   (dma_data_rdata),
      .lane_free_i    (lane_free),
      .lane_valid_o   (lane_valid),
      .lane_write_o   (lane_write),
      .lane_pe_o      (lane_pe),
      .lane_addr_o    (lane_addr),
      .lane_wdata_o   (lane_wdata),
      .lane_rvalid_i  (lane_rvalid),
      .lane_rdata_i   (lane_rdata),
      .axi_o,
      .axi_i
  );

`ifndef SYNTHESIS
  logic [7:0] in_reset_q;
  always_ff @(posedge clk_i) in_reset_q <= {in_reset_q[6:0], !rst_ni};

  assert property (@(posedge clk_i) rst_ni && in_reset_q[0] |-> in_reset_q == '1)
  else $error("the reset lasted less than eight cycles");
`endif

endmodule
