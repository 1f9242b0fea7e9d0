#include "iss/decoded_word.hpp"

namespace twistor::iss {
namespace {

std::uint8_t register_in(ScalarField field, std::uint32_t bits) { return static_cast<std::uint8_t>(field.get(bits)); }

std::uint8_t destination_of(const ScalarInstruction& instruction, std::uint32_t bits) {
  using enum ScalarFormat;
  const ScalarOp op = instruction.op;
  if (op == ScalarOp::kJal || op == ScalarOp::kBltzal || op == ScalarOp::kBgezal) return kLinkRegister;
  if (op == ScalarOp::kSb || op == ScalarOp::kSh || op == ScalarOp::kSw) return 0;
  switch (instruction.format) {
    case kRdRsRt:
    case kRdRtRs:
    case kRdRtShift:
    case kRdRs:
    case kRd:
      return register_in(kRdField, bits);
    case kRtRsSigned:
    case kRtRsUnsigned:
    case kRtUnsigned:
    case kMemory:
    case kFromQueue:
      return register_in(kRtField, bits);
    default:
      return 0;
  }
}

std::array<std::uint8_t, 2> sources_of(ScalarFormat format, const ScalarPart& part) {
  using enum ScalarFormat;
  switch (format) {
    case kRdRsRt:
    case kRdRtRs:
    case kRsRt:
    case kBranchRsRt:
    case kTransfer:
      return {part.rs, part.rt};
    case kMemory:
      return {part.rs, part.destination == 0 ? part.rt : std::uint8_t{0}};
    case kRdRs:
    case kRs:
    case kRtRsSigned:
    case kRtRsUnsigned:
    case kBranchRs:
    case kLoop:
      return {part.rs, 0};
    case kRdRtShift:
    case kToTransfer:
      return {0, part.rt};
    default:
      return {};
  }
}

ScalarPart scalar_part(const ScalarInstruction& instruction, std::uint32_t bits) {
  ScalarPart part{.bits = bits,
                  .op = instruction.op,
                  .changes_flow = changes_flow(instruction),
                  .rs = register_in(kRsField, bits),
                  .rt = register_in(kRtField, bits),
                  .destination = destination_of(instruction, bits)};
  part.sources = sources_of(instruction.format, part);
  return part;
}

// See the end of docs/encodings.md.
ArrayOp without_unused_fields(ArrayOp op) {
  if (op.b_kind != BKind::kMemory) op.b_index = 0;
  if (!op.store) op.d_index = 0;
  if (op.kind == Kind::kCompute && op.alu == Alu::kBytes) {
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

ArrayPart array_part(const ArrayOp& op) {
  const bool c_is_register = op.c_kind == CKind::kRegister || op.c_kind == CKind::kRegisterUnsigned;
  const bool votes = op.kind == Kind::kAny || op.kind == Kind::kAll || op.kind == Kind::kFirst;
  ArrayPart part{op};
  part.reads_second_port = op.a_kind == AKind::kMemory || op.route == Route::kMemory;
  part.uses_rr_or_table = op.b_kind == BKind::kRoute || op.route != Route::kNone || op.kind == Kind::kTableWrite;
  part.queues_result = votes || op.tree != Tree::kNone;
  part.multiplies =
      op.kind == Kind::kCompute && (op.alu == Alu::kBytes || op.c_kind != CKind::kConstant || op.c_value != 1);
  part.sources = {static_cast<std::uint8_t>(op.a_kind == AKind::kRegister ? op.a_reg : 0),
                  static_cast<std::uint8_t>(op.b_kind == BKind::kRegister ? op.b_reg() : 0),
                  static_cast<std::uint8_t>(c_is_register ? op.c_reg() : 0)};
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
