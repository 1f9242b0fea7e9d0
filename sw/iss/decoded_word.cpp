#include "iss/decoded_word.hpp"

namespace twistor::iss {
namespace {

ScalarPart scalar_part(const ScalarInstruction& instruction, std::uint32_t bits) {
  const ScalarEffects& effects = effects_of(instruction.op);
  const auto register_if = [&](bool is_used, ScalarField field) {
    return static_cast<std::uint8_t>(is_used ? field.get(bits) : 0);
  };
  return {.bits = bits,
          .op = instruction.op,
          .changes_flow = changes_flow(instruction),
          .rs = register_if(true, kRsField),
          .rt = register_if(true, kRtField),
          .destination = effects.links       ? std::uint8_t{kLinkRegister}
                         : effects.writes_rt ? register_if(true, kRtField)
                                             : register_if(effects.writes_rd, kRdField),
          .sources = {register_if(effects.reads_rs, kRsField), register_if(effects.reads_rt, kRtField)}};
}

// See the end of docs/internals/encodings.md.
ArrayOp without_unused_fields(ArrayOp op) {
  if (op.b_kind != BKind::kMemory) op.b_index = 0;
  if (!op.store) op.d_index = 0;
  if (op.kind == Kind::kCompute && makes_own_factor(op.alu)) {
    op.c_kind = CKind::kConstant;
    op.c_value = 1;
  }
  switch (op.kind) {
    case Kind::kCompute:
      return op;
    case Kind::kCompare:
      op.c_kind = CKind::kConstant;
      op.d_reg = op.d_index = 0;
      op.store = false;
      op.tree = Tree::kNone;
      return op;
    case Kind::kTableWrite:
      return {.kind = op.kind, .b_kind = op.b_kind, .b_value = op.b_value, .c_kind = op.c_kind, .c_value = op.c_value};
    default:
      return {.kind = op.kind, .cond = op.cond};
  }
}

LocalAddress local_address(int base, int offset) {
  return {static_cast<std::uint16_t>(base == 0 ? 0 : kBaseRegisterBias + base), static_cast<std::uint16_t>(offset)};
}

ArrayPart array_part(const ArrayOp& op) {
  const bool c_is_register = op.c_kind == CKind::kRegister || op.c_kind == CKind::kRegisterUnsigned;
  ArrayPart part{op, effects_of(op)};
  part.multiplies =
      op.kind == Kind::kCompute && (op.alu == Alu::kBytes || op.c_kind != CKind::kConstant || op.c_value != 1);
  part.sources = {static_cast<std::uint8_t>(op.a_kind == AKind::kRegister ? op.a_reg : 0),
                  static_cast<std::uint8_t>(op.b_kind == BKind::kRegister ? op.b_reg() : 0),
                  static_cast<std::uint8_t>(c_is_register ? op.c_reg() : 0)};
  part.a_address = local_address(op.a_base, op.a_offset);
  part.b_address = local_address(op.b_base(), op.b_offset());
  part.d_address = local_address(op.d_base, op.d_offset);
  return part;
}

}  // namespace

DecodedWord::DecodedWord(const Word& word) {
  const ScalarInstruction* instruction = decode_scalar(word[0]);
  const ArrayOp op = decode(word);
  if (instruction == nullptr || !is_legal(op)) return;
  legal = true;
  scalar = scalar_part(*instruction, word[0]);
  array = array_part(without_unused_fields(op));
}

}  // namespace twistor::iss
