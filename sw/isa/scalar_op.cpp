#include "isa/scalar_op.hpp"

#include <algorithm>

namespace twistor {
namespace {

static_assert(std::ranges::all_of(kScalarInstructions,
                                  [](const ScalarInstruction& row) { return &scalar_instruction(row.op) == &row; }),
              "kScalarInstructions must follow the order of ScalarOp");

bool has_legal_operands(ScalarFormat format, std::uint32_t word) {
  switch (format) {
    case ScalarFormat::kLoop:
      return signed_immediate(word) >= 1;
    case ScalarFormat::kFromQueue:
      return kRdField.get(word) == 0;
    case ScalarFormat::kToTransfer:
      return kRdField.get(word) >= 1 && kRdField.get(word) <= kTransferRegisters.size();
    case ScalarFormat::kTransfer:
      return kShiftField.get(word) < kTransferSuffixes.size();
    default:
      return true;
  }
}

}  // namespace

const ScalarInstruction* decode_scalar(std::uint32_t word) {
  for (const ScalarInstruction& instruction : kScalarInstructions) {
    if ((word & instruction.pattern.mask) == instruction.pattern.match) {
      return has_legal_operands(instruction.format, word) ? &instruction : nullptr;
    }
  }
  return nullptr;
}

bool has_delay_slot(const ScalarInstruction& instruction) {
  return instruction.format == ScalarFormat::kBranchRsRt || instruction.format == ScalarFormat::kBranchRs ||
         instruction.format == ScalarFormat::kJump || instruction.op == ScalarOp::kJr ||
         instruction.op == ScalarOp::kJalr;
}

bool changes_flow(const ScalarInstruction& instruction) {
  return has_delay_slot(instruction) || instruction.op == ScalarOp::kLoop || instruction.op == ScalarOp::kBreak;
}

}  // namespace twistor
