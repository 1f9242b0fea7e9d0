// The front of the CU: the program counter, the zero-overhead loop, and two stages around control
// memory.
//
// One word a cycle appears at `word_o` and stays there until `ready_i`. A word that is not taken
// drops into a spare register, and only that register's valid bit stops the memory, so the late
// `ready_i` never leaves this module.
//
// `jump_i` and `loop_i` move the counter at once. `flush_o` follows a cycle later, as the words
// fetched meanwhile are dropped. The new path's first word is at `word_o` two cycles after that.
//
// A word that is not resident stays in the read stage as `missing_o`, and the counter holds the next
// one's address. Either a jump drops it, or `resume_i` lets it go on. If it is the jump's own delay slot,
// it stays, and there is nothing to flush. From the second cycle in which it is missing and no word is
// valid, `word_o` says where it lies.
module tw_cu_fetch
  import tw_cu_pkg::*;
#(
    parameter  int ControlWords = 4096,
    localparam int AddressBits  = $clog2(ControlWords)
) (
    input logic clk_i,
    input logic run_i,  // while low, the unit is empty and points at word 0

    // Control memory, which answers in the next cycle and holds
    output logic                          read_o,
    output logic        [AddressBits-1:0] address_o,
    input  front_word_t                   data_i,

    // The pager: see tw_cu_pager
    output text_word_t next_o,
    input  logic       resident_i,
    input  pc_t        end_i,
    output logic       missing_o,
    input  logic       resume_i,

    // To the decode stage
    output logic     valid_o,
    output fetched_t word_o,
    input  logic     ready_i,
    output logic     flush_o,
    input  logic     issue_empty_i,  // so a branch in the execute stage lacks its delay slot

    // From the execute stage. A loop with no passes also sets jump_i.
    input logic        jump_i,
    input logic        loop_i,
    input logic [31:0] loop_passes_i,
    input pc_t         pc_i,
    input logic [31:0] target_i,       // an address
    input logic        has_target_i,

    output logic [31:0] wild_target_o  // the address of a word that is marked as wild
);

  localparam int PcBits = $bits(pc_t);

  pc_t pc_q, loop_first_q, read_pc_q;
  logic advance, steps, jumped_q, wild_q;

  logic [15:0] loop_last_q;
  logic [31:0] passes_q;
  logic in_loop_q, another_pass_q, pass_ends;

  logic read_valid_q, read_in_loop_q;
  fetched_t word_q, spare_q;
  logic word_valid_q, spare_valid_q;

  assign advance = !spare_valid_q;
  assign steps = advance && !missing_o;
  assign pass_ends = in_loop_q && 16'(pc_q) == loop_last_q;
  assign read_o = advance;
  assign address_o = missing_o ? read_pc_q[AddressBits-1:0] : pc_q[AddressBits-1:0];
  assign next_o = text_word_t'(pc_q);

  always_ff @(posedge clk_i) begin
    if (!run_i) pc_q <= '0;
    else if (jump_i) pc_q <= target_i[2+:PcBits];
    else if (loop_i) pc_q <= pc_i + 1'b1;
    else if (steps) pc_q <= pass_ends && another_pass_q ? loop_first_q : pc_q + 1'b1;

    // It lasts until the target is read, as a delay slot that is missing is not wild.
    jumped_q <= jump_i || (jumped_q && missing_o);
    flush_o <= (jump_i && !issue_empty_i) || loop_i;
    if (has_target_i && !wild_q) wild_target_o <= target_i;
    wild_q <= run_i && (wild_q ||
        (jumped_q && !missing_o && (wild_target_o[31:PcBits+2] != '0 || wild_target_o[1:0] != '0)));
  end

  always_ff @(posedge clk_i) begin
    if (loop_i) begin
      loop_first_q <= pc_i + 1'b1;
      loop_last_q <= target_i[17:2] - 1'b1;
      passes_q <= loop_passes_i;
      another_pass_q <= loop_passes_i[31:1] != '0;
      in_loop_q <= !jump_i;
    end else if (steps && pass_ends) begin
      passes_q <= passes_q - 1'b1;
      another_pass_q <= passes_q != 32'd2;
      in_loop_q <= another_pass_q;
    end
    if (!run_i) in_loop_q <= 1'b0;
  end

  always_ff @(posedge clk_i) begin
    if (steps) begin
      read_pc_q <= pc_q;
      read_in_loop_q <= in_loop_q;
    end
    if (advance) begin
      word_q <= '{
          front: data_i,
          pc: read_pc_q,
          in_loop: read_in_loop_q,
          outside: read_pc_q >= end_i,
          wild: wild_q
      };
      spare_q <= word_q;
    end

    missing_o <= run_i && (steps ? !resident_i : missing_o && !flush_o && !resume_i);
    read_valid_q <= run_i && (steps || (read_valid_q && !flush_o));
    word_valid_q <= run_i && !flush_o && (advance ? read_valid_q && !missing_o : word_valid_q);
    spare_valid_q <= run_i && !flush_o && valid_o && !ready_i;
  end

  assign valid_o = spare_valid_q || word_valid_q;
  assign word_o = spare_valid_q ? spare_q : word_q;

endmodule
