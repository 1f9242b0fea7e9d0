// The control unit: a MIPS I integer core that feeds the array and the I/O controller, with its
// control memory and data memory. It runs one word a cycle.
//
//   address -> read -> decode -> issue -> execute -> memory -> align -> dispatch
//   `- tw_cu_fetch -'  `- tw_cu_issue -'             `------ tw_cu_retire -----'
//
// - It starts at word 0 when `run_i` rises, which must have been low for eight cycles. When `run_i`
//   falls, no word leaves after the next two cycles.
// - `stopped_o` rises at a `break` or a fault, and holds `fault_o` and `position_o` while `run_i`
//   lasts. At most one more word leaves, in the next cycle. Before that, `position_o` follows the
//   program.
// - With `text_words_i` above 0, control memory holds pages of a text in the window: see tw_cu_pager.
// - The host may reach the memories only while `host_i` is high and `run_i` is low.
// - Every output comes straight from a register.
module tw_cu
  import tw_isa_pkg::*;
  import tw_cu_pkg::*;
  import tw_dma_pkg::*;
#(
    parameter  int Side         = 8,
    parameter  int ControlWords = 4096,
    parameter  int DataBytes    = 16384,
    localparam int ControlBits  = $clog2(ControlWords),
    localparam int DataBits     = $clog2(DataBytes / 4)
) (
    input logic clk_i,

    // The course of a run, and what the counters see of it
    input  logic            run_i,
    output logic            stopped_o,
    output fault_e          fault_o,
    output logic     [31:0] position_o,
    output logic            retired_o,
    output cu_wait_t        wait_o,

    // Host. Read data follow the address by two cycles.
    input  logic                   host_i,
    input  logic                   host_control_write_i,
    input  logic [ControlBits-1:0] host_control_address_i,
    input  logic [            2:0] host_control_part_i,
    input  logic                   host_data_write_i,
    input  logic [   DataBits-1:0] host_data_address_i,
    input  logic [           31:0] host_wdata_i,
    output logic [           31:0] host_rdata_o,
    input  pc_t                    text_words_i,
    input  logic                   new_text_i,

    // Array: see tw_array
    output logic             op_valid_o,
    output array_op_t        op_o,
    output logic      [ 3:0] stage_o,
    output logic             transfer_o,
    output logic             scalar_we_o,
    output logic      [ 4:0] scalar_addr_o,
    output logic      [17:0] scalar_data_o,
    input  logic             array_room_i,
    input  logic             result_valid_i,
    input  logic      [31:0] result_i,

    // I/O controller: see tw_dma
    output logic                      command_valid_o,
    output dma_command_t              command_o,
    input  logic                      transfer_room_i,
    input  logic                      transfer_ends_i,
    input  logic                      dma_write_i,
    input  logic         [DataBits:0] dma_address_i,
    input  logic         [      15:0] dma_wdata_i,
    output logic         [      15:0] dma_rdata_o,
    output logic                      page_wanted_o,
    output text_word_t                page_o,
    input  logic                      part_valid_i,
    input  logic         [      31:0] part_i
);

  // These cross the chip, so they get a register on this side too. Eight places of room cover that
  // and the six stages from decode to dispatch.
  logic run_q, array_room_q, transfer_room_q, transfer_ends_q;

  always_ff @(posedge clk_i) begin
    run_q <= run_i;
    array_room_q <= array_room_i;
    transfer_room_q <= transfer_room_i;
    transfer_ends_q <= transfer_ends_i;
  end

  // Memories

  logic fetch, control_write;
  logic [ControlBits-1:0] fetch_address, control_address;
  logic [2:0] control_part;
  logic [31:0] control_data;
  front_word_t front;
  logic [ControlBits-1:0] op_address;
  array_op_t array_op;

  tw_control_memory #(
      .ControlWords(ControlWords)
  ) u_control_memory (
      .clk_i,
      .write_i        (control_write),
      .write_address_i(control_address),
      .write_part_i   (control_part),
      .write_data_i   (control_data),
      .front_read_i   (fetch),
      .front_address_i(fetch_address),
      .front_o        (front),
      .op_address_i   (op_address),
      .op_o           (array_op)
  );

  logic [DataBits-1:0] data_address;
  logic [3:0] data_write;
  logic [31:0] data_wdata, data_rdata;

  tw_data_memory #(
      .DataBytes(DataBytes)
  ) u_data_memory (
      .clk_i,
      .cu_address_i  (data_address),
      .cu_write_i    (data_write),
      .cu_wdata_i    (data_wdata),
      .cu_rdata_o    (data_rdata),
      .dma_write_i,
      .dma_address_i,
      .dma_wdata_i,
      .dma_rdata_o,
      .host_i,
      .host_write_i  (host_data_write_i),
      .host_address_i(host_data_address_i),
      .host_wdata_i,
      .host_rdata_o
  );

  // Pipeline

  fetched_t fetched;
  issued_t issued;
  writer_t memory_writer;
  logic [31:0] a, b, target, wild_target, oldest_result, loaded;
  logic [31:0] execute_result, memory_result, write_value;
  logic [4:0] write_register;
  logic fetched_valid, ready, flush, jump, write, hi_lo_busy, overflow, address_fault, cancel;
  logic result_arrives, nothing_owed, too_many, pop;
  logic resident, missing, resume, issue_empty;
  text_word_t next;
  pc_t text_end;

  tw_cu_pager #(
      .ControlWords(ControlWords)
  ) u_pager (
      .clk_i,
      .run_i          (run_q),
      .text_words_i,
      .new_text_i,
      .host_write_i   (host_control_write_i),
      .host_address_i (host_control_address_i),
      .host_part_i    (host_control_part_i),
      .host_data_i    (host_wdata_i),
      .next_i         (next),
      .resident_o     (resident),
      .end_o          (text_end),
      .missing_i      (missing),
      .word_i         (fetched),
      .resume_o       (resume),
      .drained_i      (!fetched_valid && issue_empty),
      .stopped_i      (stopped_o),
      .page_wanted_o,
      .page_o,
      .part_valid_i,
      .part_i,
      .write_o        (control_write),
      .write_address_o(control_address),
      .write_part_o   (control_part),
      .write_data_o   (control_data)
  );

  tw_cu_fetch #(
      .ControlWords(ControlWords)
  ) u_fetch (
      .clk_i,
      .run_i        (run_q),
      .read_o       (fetch),
      .address_o    (fetch_address),
      .data_i       (front),
      .next_o       (next),
      .resident_i   (resident),
      .end_i        (text_end),
      .missing_o    (missing),
      .resume_i     (resume),
      .valid_o      (fetched_valid),
      .word_o       (fetched),
      .ready_i      (ready),
      .flush_o      (flush),
      .issue_empty_i(issue_empty),
      .jump_i       (jump),
      .loop_i       (issued.op.effects.loops),
      .loop_passes_i(a),
      .pc_i         (issued.pc),
      .target_i     (target),
      .has_target_i (issued.op.effects.branches || issued.op.effects.loops),
      .wild_target_o(wild_target)
  );

  tw_cu_issue u_issue (
      .clk_i,
      .run_i           (run_q),
      .valid_i         (fetched_valid),
      .word_i          (fetched),
      .ready_o         (ready),
      .flush_i         (flush),
      .empty_o         (issue_empty),
      .missing_i       (missing),
      .word_o          (issued),
      .a_o             (a),
      .b_o             (b),
      .results_i       ({write_value, memory_result, execute_result}),
      .memory_writer_i (memory_writer),
      .write_i         (write),
      .write_register_i(write_register),
      .hi_lo_busy_i    (hi_lo_busy),
      .array_room_i    (array_room_q),
      .transfer_room_i (transfer_room_q),
      .result_arrives_i(result_arrives),
      .nothing_owed_i  (nothing_owed),
      .transfer_ends_i (transfer_ends_q),
      .wait_o
  );

  tw_cu_execute u_execute (
      .clk_i,
      .run_i       (run_q),
      .op_i        (issued.op),
      .pc_i        (issued.pc),
      .target_i    (issued.target),
      .a_i         (a),
      .b_i         (b),
      .result_o    (execute_result),
      .overflow_o  (overflow),
      .jump_o      (jump),
      .target_o    (target),
      .hi_lo_busy_o(hi_lo_busy)
  );

  tw_cu_load_store #(
      .DataBytes(DataBytes)
  ) u_load_store (
      .clk_i,
      .load_i       (issued.op.effects.loads),
      .store_i      (issued.op.effects.stores),
      .cancel_i     (cancel),
      .size_i       (issued.op.size),
      .zero_extend_i(issued.op.zero_extends),
      .base_i       (a),
      .offset_i     (issued.op.fields[15:0]),
      .store_value_i(b),
      .fault_o      (address_fault),
      .value_o      (loaded),
      .address_o    (data_address),
      .write_o      (data_write),
      .wdata_o      (data_wdata),
      .rdata_i      (data_rdata)
  );

  tw_cu_results #(
      .Side(Side)
  ) u_results (
      .clk_i,
      .run_i         (run_q),
      .push_i        (result_valid_i),
      .push_data_i   (result_i),
      .arrives_o     (result_arrives),
      .asks_i        (issued.asks),
      .pops_i        (issued.op.effects.pops),
      .too_many_o    (too_many),
      .nothing_owed_o(nothing_owed),
      .take_i        (pop),
      .oldest_o      (oldest_result)
  );

  tw_cu_retire #(
      .ControlBits(ControlBits)
  ) u_retire (
      .clk_i,
      .run_i           (run_q),
      .word_i          (issued),
      .a_i             (a),
      .b_i             (b),
      .result_i        (execute_result),
      .overflow_i      (overflow),
      .too_many_i      (too_many),
      .cancel_o        (cancel),
      .address_fault_i (address_fault),
      .wild_target_i   (wild_target),
      .oldest_result_i (oldest_result),
      .pop_o           (pop),
      .op_address_o    (op_address),
      .memory_writer_o (memory_writer),
      .memory_result_o (memory_result),
      .loaded_i        (loaded),
      .op_i            (array_op),
      .write_o         (write),
      .write_register_o(write_register),
      .write_value_o   (write_value),
      .command_valid_o,
      .command_o,
      .retired_o,
      .stopped_o,
      .fault_o,
      .position_o,
      .op_valid_o,
      .op_o,
      .stage_o,
      .transfer_o,
      .scalar_we_o,
      .scalar_addr_o,
      .scalar_data_o
  );

`ifndef SYNTHESIS
  assert property (@(posedge clk_i) host_control_write_i || host_data_write_i |-> host_i && !run_i)
  else $error("the host wrote a memory during a run");
`endif

endmodule
