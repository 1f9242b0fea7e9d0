// Sums up a word in four bits as the host stores it. They tell the front of the pipeline all that
// it needs of the array half, and take the test for illegal instructions off the clock's path.
// It also zeroes the register fields that an instruction ignores, so that its opcode alone tells the
// decoder which registers it uses. `front_o` follows `enable_i` by a cycle, and holds.
module tw_cu_predecoder
  import tw_isa_pkg::*;
  import tw_cu_pkg::*;
(
    input  logic               clk_i,
    input  logic               enable_i,
    input  logic        [31:0] scalar_i,
    input  array_op_t          op_i,
    output front_word_t        front_o
);

  logic [5:0] opcode, code;
  logic [4:0] rs, rt, rd, mode;
  logic scalar_is_legal, transfers;
  asks_e asks;

  assign {opcode, rs, rt, rd, mode, code} = scalar_i;
  assign transfers = opcode == OPCODE_EXTENSION &&
      (code == EXTENSION_DMALOAD || code == EXTENSION_DMASTORE);

  always_comb begin
    case (opcode)
      OPCODE_SPECIAL: begin
        case (code)
          SPECIAL_SLL, SPECIAL_SRL, SPECIAL_SRA, SPECIAL_SLLV, SPECIAL_SRLV, SPECIAL_SRAV,
          SPECIAL_JR, SPECIAL_JALR, SPECIAL_BREAK, SPECIAL_MFHI, SPECIAL_MTHI, SPECIAL_MFLO,
          SPECIAL_MTLO, SPECIAL_MULT, SPECIAL_MULTU, SPECIAL_DIV, SPECIAL_DIVU, SPECIAL_ADD,
          SPECIAL_ADDU, SPECIAL_SUB, SPECIAL_SUBU, SPECIAL_AND, SPECIAL_OR, SPECIAL_XOR,
          SPECIAL_NOR, SPECIAL_SLT, SPECIAL_SLTU:
          scalar_is_legal = 1'b1;
          default: scalar_is_legal = 1'b0;
        endcase
      end
      OPCODE_REGIMM: begin
        scalar_is_legal = rt == REGIMM_BLTZ || rt == REGIMM_BGEZ || rt == REGIMM_BLTZAL ||
            rt == REGIMM_BGEZAL;
      end
      OPCODE_COP2: begin
        scalar_is_legal = (rs == COP2_MFC2 && rd == '0) ||
            (rs == COP2_MTC2 && rd >= TRANSFER_REG_LENGTH && rd <= TRANSFER_REG_ROW_PE);
      end
      OPCODE_EXTENSION: begin
        scalar_is_legal = (transfers && mode <= 5'(TRANSFER_MODE_CONTROL)) ||
            code == EXTENSION_DMAWAIT || code == EXTENSION_STAGE;
      end
      OPCODE_LOOP: scalar_is_legal = !scalar_i[15] && scalar_i[14:0] != '0;
      OPCODE_J, OPCODE_JAL, OPCODE_BEQ, OPCODE_BNE, OPCODE_BLEZ, OPCODE_BGTZ, OPCODE_ADDI,
      OPCODE_ADDIU, OPCODE_SLTI, OPCODE_SLTIU, OPCODE_ANDI, OPCODE_ORI, OPCODE_XORI, OPCODE_LUI,
      OPCODE_LB, OPCODE_LH, OPCODE_LW, OPCODE_LBU, OPCODE_LHU, OPCODE_SB, OPCODE_SH, OPCODE_SW:
      scalar_is_legal = 1'b1;
      default: scalar_is_legal = 1'b0;
    endcase
  end

  localparam logic [31:0] Rs = 32'd31 << 21, Rt = 32'd31 << 16, Rd = 32'd31 << 11, Mode = 32'd31 << 6;
  logic [31:0] scalar;

  always_comb begin
    scalar = scalar_is_legal ? scalar_i : '0;
    if (opcode == OPCODE_EXTENSION && !transfers) scalar &= ~(Rs | Rt);
    if (opcode == OPCODE_SPECIAL) begin
      case (code)
        SPECIAL_SLL, SPECIAL_SRL, SPECIAL_SRA: scalar &= ~Rs;
        SPECIAL_JALR: scalar &= ~Rt;
        SPECIAL_MFHI, SPECIAL_MFLO: scalar &= ~(Rs | Rt);
        SPECIAL_JR, SPECIAL_MTHI, SPECIAL_MTLO: scalar &= ~(Rt | Rd);
        SPECIAL_MULT, SPECIAL_MULTU, SPECIAL_DIV, SPECIAL_DIVU: scalar &= ~Rd;
        SPECIAL_BREAK: begin
          scalar &= ~(Rs | Rt | Rd | Mode);
          scalar[HasCodeBit] = {rs, rt, rd, mode} != '0;
        end
        default: ;
      endcase
    end
  end

  always_comb begin
    case (op_i.kind)
      KIND_ANY, KIND_ALL, KIND_FIRST: asks = ASKS_ONE;
      KIND_COMPUTE: begin
        if (op_i.tree == TREE_NONE) asks = ASKS_NOTHING;
        else asks = op_i.tree == TREE_SUM ? ASKS_ONE : ASKS_COLUMNS;
      end
      default: asks = ASKS_NOTHING;
    endcase
  end

  always_ff @(posedge clk_i) begin
    if (enable_i) begin
      front_o.illegal <= !scalar_is_legal || !array_op_is_legal(op_i);
      front_o.queues <= op_i.kind != KIND_NONE || transfers;
      front_o.asks <= asks;
      front_o.scalar <= scalar;
    end
  end

endmodule
