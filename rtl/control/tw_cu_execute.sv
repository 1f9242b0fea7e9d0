// The execute stage of the CU, less its way to data memory: the result and the branch decision, both
// within the cycle.
module tw_cu_execute
  import tw_cu_pkg::*;
(
    input logic clk_i,
    input logic run_i,

    // The word and its operands
    /* verilator lint_off UNUSEDSIGNAL */  // Some fields are for other stages.
    input scalar_op_t        op_i,
    /* verilator lint_on UNUSEDSIGNAL */
    input pc_t               pc_i,
    input target_t           target_i,
    input logic       [31:0] a_i,
    input logic       [31:0] b_i,

    // Its outcome, in the same cycle
    output logic [31:0] result_o,     // 0 for a load or pop
    output logic        overflow_o,
    output logic        jump_o,
    output logic [31:0] target_o,
    output logic        hi_lo_busy_o
);

  condition_t condition;
  logic [31:0] alu_result, hi, lo;
  logic alu_overflow;
  pc_t link;

  assign condition = op_i.effects.condition;

  tw_cu_alu u_alu (
      .op_i      (op_i.alu),
      .a_i,
      .b_i,
      .result_o  (alu_result),
      .overflow_o(alu_overflow)
  );

  tw_cu_muldiv u_muldiv (
      .clk_i,
      .run_i,
      .multiply_i(op_i.effects.multiplies),
      .divide_i  (op_i.effects.divides),
      .set_hi_i  (op_i.effects.sets_hi),
      .set_lo_i  (op_i.effects.sets_lo),
      .signed_i  (op_i.signed_muldiv),
      .a_i,
      .b_i,
      .busy_o    (hi_lo_busy_o),
      .hi_o      (hi),
      .lo_o      (lo)
  );

  assign link = op_i.gives_link ? pc_i + pc_t'(2) : '0;
  assign result_o = alu_result | (op_i.gives_hi ? hi : '0) | (op_i.gives_lo ? lo : '0) |
      32'({link, 2'b00});
  assign overflow_o = op_i.effects.checks_overflow && alu_overflow;

  assign jump_o = condition.inverted !=
      ((condition.if_equal && a_i == b_i) || (condition.if_negative && a_i[31]));
  assign target_o = op_i.indirect ? a_i : 32'(signed'({target_i, 2'b00}));

endmodule
