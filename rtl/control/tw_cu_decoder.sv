// Turns a legal scalar instruction into control signals. tw_cu_predecoder has found the illegal ones,
// and zeroed the register fields that a legal one ignores.
module tw_cu_decoder
  import tw_isa_pkg::*;
  import tw_cu_pkg::*;
(
    input  logic        [31:0] instruction_i,
    output scalar_op_t         op_o,
    output logic               reads_rs_o,
    output logic               reads_rt_o,
    output immediates_t        immediates_o,
    output logic               uses_hi_lo_o,
    output logic               waits_o         // dmawait
);

  localparam logic [4:0] LinkRegister = 5'd31;
  localparam condition_t Always = '{if_equal: 1'b0, if_negative: 1'b0, inverted: 1'b1};

  logic [5:0] opcode, code;
  logic [4:0] rs, rt, rd;
  logic moves_to;

  assign {opcode, rs, rt, rd} = instruction_i[31:11];
  assign code = instruction_i[5:0];
  assign moves_to = (rs & COP2_MTC2) != '0;

  // Within each group of the MIPS encoding, single bits tell the members apart.
  always_comb begin
    op_o = '0;
    {reads_rs_o, reads_rt_o, immediates_o, uses_hi_lo_o, waits_o} = '0;
    op_o.effects.writes = 1'b1;  // Nothing reads what goes to register 0.
    op_o.fields = instruction_i[25:0];
    op_o.size = size_e'(opcode[1:0]);
    op_o.zero_extends = opcode[2];
    op_o.signed_muldiv = !code[0];
    op_o.alu.left = !code[1];
    op_o.alu.bitwise = bitwise_e'(opcode[3] ? opcode[1:0] : code[1:0]);

    case (opcode)
      OPCODE_SPECIAL: begin
        {reads_rs_o, reads_rt_o} = '1;
        op_o.destination = rd;
        case (code)
          SPECIAL_SLL, SPECIAL_SRL, SPECIAL_SRA, SPECIAL_SLLV, SPECIAL_SRLV, SPECIAL_SRAV: begin
            immediates_o.a_shift_amount = !code[2];
            op_o.alu.gives_shift = 1'b1;
            op_o.alu.is_signed = code[0];
          end
          SPECIAL_JR, SPECIAL_JALR: begin
            op_o.effects.branches = 1'b1;
            op_o.effects.condition = Always;
            op_o.indirect = 1'b1;
            op_o.gives_link = 1'b1;
          end
          SPECIAL_BREAK: op_o.effects.halts = 1'b1;
          SPECIAL_MFHI, SPECIAL_MFLO: begin
            uses_hi_lo_o = 1'b1;
            op_o.gives_hi = !code[1];
            op_o.gives_lo = code[1];
          end
          SPECIAL_MTHI, SPECIAL_MTLO: begin
            uses_hi_lo_o = 1'b1;
            op_o.effects.sets_hi = !code[1];
            op_o.effects.sets_lo = code[1];
          end
          SPECIAL_MULT, SPECIAL_MULTU, SPECIAL_DIV, SPECIAL_DIVU: begin
            uses_hi_lo_o = 1'b1;
            op_o.effects.multiplies = !code[1];
            op_o.effects.divides = code[1];
          end
          SPECIAL_ADD, SPECIAL_ADDU, SPECIAL_SUB, SPECIAL_SUBU: begin
            op_o.alu.gives_sum = 1'b1;
            op_o.alu.subtracts = code[1];
            op_o.alu.is_signed = !code[0];
            op_o.effects.checks_overflow = !code[0];
          end
          SPECIAL_AND, SPECIAL_OR, SPECIAL_XOR, SPECIAL_NOR: op_o.alu.gives_bitwise = 1'b1;
          SPECIAL_SLT, SPECIAL_SLTU: begin
            {op_o.alu.gives_less, op_o.alu.subtracts} = '1;
            op_o.alu.is_signed = !code[0];
          end
          default: ;
        endcase
      end

      OPCODE_REGIMM: begin
        reads_rs_o = 1'b1;
        op_o.effects.branches = 1'b1;
        op_o.effects.condition = '{if_equal: 1'b0, if_negative: 1'b1, inverted: rt[0]};
        op_o.gives_link = 1'b1;
        if (rt[4]) op_o.destination = LinkRegister;
      end
      OPCODE_J, OPCODE_JAL: begin
        op_o.effects.branches = 1'b1;
        op_o.effects.condition = Always;
        op_o.absolute = 1'b1;
        op_o.gives_link = 1'b1;
        if (opcode[0]) op_o.destination = LinkRegister;
      end
      OPCODE_BEQ, OPCODE_BNE, OPCODE_BLEZ, OPCODE_BGTZ: begin
        reads_rs_o = 1'b1;
        reads_rt_o = !opcode[1];
        op_o.effects.branches = 1'b1;
        op_o.effects.condition = '{if_equal: 1'b1, if_negative: opcode[1], inverted: opcode[0]};
      end
      OPCODE_LOOP: begin  // With no passes, it jumps to its label.
        reads_rs_o = 1'b1;
        op_o.effects.loops = 1'b1;
        op_o.effects.condition.if_equal = 1'b1;
      end

      OPCODE_ADDI, OPCODE_ADDIU, OPCODE_SLTI, OPCODE_SLTIU: begin
        {reads_rs_o, immediates_o.b_low, immediates_o.b_extend} = '1;
        op_o.alu.gives_sum = !opcode[1];
        {op_o.alu.gives_less, op_o.alu.subtracts} = {2{opcode[1]}};
        op_o.alu.is_signed = !opcode[0];
        op_o.effects.checks_overflow = opcode[1:0] == '0;
        op_o.destination = rt;
      end
      OPCODE_ANDI, OPCODE_ORI, OPCODE_XORI: begin
        {reads_rs_o, immediates_o.b_low} = '1;
        op_o.alu.gives_bitwise = 1'b1;
        op_o.destination = rt;
      end
      OPCODE_LUI: begin
        immediates_o.b_high = 1'b1;
        op_o.alu.gives_sum = 1'b1;
        op_o.destination = rt;
      end

      OPCODE_LB, OPCODE_LH, OPCODE_LW, OPCODE_LBU, OPCODE_LHU: begin
        reads_rs_o = 1'b1;
        op_o.effects.loads = 1'b1;
        op_o.destination = rt;
      end
      OPCODE_SB, OPCODE_SH, OPCODE_SW: begin
        {reads_rs_o, reads_rt_o} = '1;
        op_o.effects.stores = 1'b1;
      end

      OPCODE_COP2: begin
        {reads_rt_o, op_o.effects.sets_transfer} = {2{moves_to}};
        op_o.effects.pops = !moves_to;
        if (!moves_to) op_o.destination = rt;
      end
      OPCODE_EXTENSION: begin
        {reads_rs_o, reads_rt_o} = '1;
        op_o.effects.transfers = !code[1];
        waits_o = code[1] && !code[0];
        op_o.effects.sets_stage = code[1] && code[0];
      end
      default: ;
    endcase
  end

endmodule
