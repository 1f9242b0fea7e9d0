// The last three stages of the CU. The memory stage decides whether a word counts: the first to fault
// has no effect, and no word has any after it or after a `break`. The align stage writes the
// registers, and the dispatch stage hands the word to the array.
module tw_cu_retire
  import tw_isa_pkg::*;
  import tw_cu_pkg::*;
  import tw_dma_pkg::*;
#(
    parameter int ControlBits = 12
) (
    input logic clk_i,
    input logic run_i,

    // Execute stage
    input  issued_t        word_i,
    input  logic    [31:0] a_i,
    input  logic    [31:0] b_i,
    input  logic    [31:0] result_i,
    input  logic           overflow_i,
    input  logic           too_many_i,
    output logic           cancel_o,    // that word must not store

    // Memory stage
    input  logic           address_fault_i,
    input  logic    [31:0] wild_target_i,
    input  logic    [31:0] oldest_result_i,
    output logic           pop_o,
    output writer_t        memory_writer_o,
    output logic    [31:0] memory_result_o,

    output logic [ControlBits-1:0] op_address_o,  // of the array half, which op_i brings next

    // Align stage
    input  logic         [31:0] loaded_i,
    input  array_op_t           op_i,
    output logic                write_o,
    output logic         [ 4:0] write_register_o,
    output logic         [31:0] write_value_o,
    output logic                command_valid_o,
    output dma_command_t        command_o,
    output logic                retired_o,
    output logic                stopped_o,
    output fault_e              fault_o,
    output logic         [31:0] position_o,

    // Dispatch stage
    output logic             op_valid_o,
    output array_op_t        op_o,
    output logic      [ 3:0] stage_o,
    output logic             transfer_o,
    output logic             scalar_we_o,
    output logic      [ 4:0] scalar_addr_o,
    output logic      [17:0] scalar_data_o
);

  // Memory stage

  /* verilator lint_off UNUSEDSIGNAL */  // Some fields served the execute stage only.
  issued_t word_q;
  effects_t effects;
  /* verilator lint_on UNUSEDSIGNAL */
  logic [31:0] a_q, b_q;
  logic overflow_q, too_many_q, too_large, too_large_q, doomed, doomed_q, faults, counts;
  fault_e fault;

  assign doomed = word_i.faults != '0 || too_many_i;

  // The other transfer registers hold 32 bits, or are used modulo a power of two.
  assign too_large = word_i.op.effects.sets_transfer && b_i[31:16] != '0 &&
      5'(word_i.op.fields[13:11]) inside {TRANSFER_REG_LENGTH, TRANSFER_REG_ROWS, TRANSFER_REG_RUN};

  always_ff @(posedge clk_i) begin
    word_q <= word_i;
    a_q <= a_i;
    b_q <= b_i;
    memory_result_o <= result_i;
    overflow_q <= overflow_i;
    too_many_q <= too_many_i;
    too_large_q <= too_large;
    doomed_q <= doomed || too_large;
  end

  assign effects = word_q.op.effects;
  assign faults = doomed_q || overflow_q || address_fault_i;
  assign counts = run_i && !stopped_o && !faults;
  assign cancel_o = !counts || effects.halts || doomed;
  assign pop_o = effects.pops;
  assign op_address_o = word_q.pc[ControlBits-1:0];
  assign memory_writer_o = writer_of(word_q.op);

  always_comb begin
    if (word_q.faults.outside || word_q.faults.wild) fault = FAULT_ADDRESS;
    else if (word_q.faults.illegal) fault = FAULT_ILLEGAL_INSTRUCTION;
    else if (word_q.faults.coded) fault = FAULT_BREAK_CODE;
    else if (word_q.faults.starved || too_many_q) fault = FAULT_RESULT_QUEUE;
    else if (address_fault_i) fault = FAULT_ADDRESS;
    else if (overflow_q) fault = FAULT_OVERFLOW;
    else if (too_large_q) fault = FAULT_TRANSFER_SIZE;
    else fault = FAULT_NONE;
  end

  always_ff @(posedge clk_i) begin
    stopped_o <= run_i && (stopped_o || faults || effects.halts);
    if (!stopped_o) begin
      fault_o <= fault;
      position_o <= word_q.faults.wild ? wild_target_i : 32'({word_q.pc, 2'b00});
    end
  end

  always_ff @(posedge clk_i) begin
    command_valid_o <= counts && (effects.sets_transfer || effects.transfers);
    command_o <= '{
        sets: effects.sets_transfer,
        number: word_q.op.fields[13:11],
        store: word_q.op.fields[5:0] == EXTENSION_DMASTORE,
        element: dma_element_e'(word_q.op.fields[7:6]),
        rs: a_q,
        rt: b_q
    };
  end

  // Align stage

  logic queues_q;
  logic [3:0] stage_q, next_stage_q;
  logic [31:0] result_q;

  always_ff @(posedge clk_i) begin
    retired_o <= counts && word_q.retires;
    queues_q <= counts && word_q.queues;
    write_o <= counts && effects.writes;
    write_register_o <= word_q.op.destination;
    result_q <= effects.pops ? oldest_result_i : memory_result_o;

    // A word's own array instruction still belongs to the stage before.
    if (!run_i) next_stage_q <= '0;
    else if (effects.sets_stage) next_stage_q <= word_q.op.fields[9:6];
    stage_q <= next_stage_q;
  end

  assign write_value_o = result_q | loaded_i;

  // Dispatch stage

  always_ff @(posedge clk_i) begin
    op_valid_o <= queues_q;
    op_o <= op_i;
    stage_o <= stage_q;
    transfer_o <= command_valid_o && !command_o.sets;
    scalar_we_o <= write_o;
    scalar_addr_o <= write_register_o;
    scalar_data_o <= write_value_o[17:0];
  end

endmodule
