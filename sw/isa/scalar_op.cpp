#include "isa/scalar_op.hpp"

#include <algorithm>

namespace twistor {
namespace {

static_assert(std::ranges::all_of(kScalarInstructions,
                                  [](const ScalarInstruction& row) { return &scalar_instruction(row.op) == &row; }),
              "kScalarInstructions must follow the order of ScalarOp");

bool has_legal_operands(ScalarOp op, std::uint32_t word) {
  if (op == ScalarOp::kLoop) return signed_immediate(word) >= 1;
  if (op == ScalarOp::kMfc2) return kRdField.get(word) == 0;
  if (op == ScalarOp::kMtc2) return kRdField.get(word) >= 1 && kRdField.get(word) <= kTransferRegisters.size();
  return !is_transfer(op) || kShiftField.get(word) < kTransferSuffixes.size();
}

}  // namespace

const ScalarInstruction* decode_scalar(std::uint32_t word) {
  for (const ScalarInstruction& instruction : kScalarInstructions) {
    if ((word & instruction.pattern.mask) == instruction.pattern.match) {
      return has_legal_operands(instruction.op, word) ? &instruction : nullptr;
    }
  }
  return nullptr;
}

bool has_delay_slot(const ScalarInstruction& instruction) {
  const bool branches = instruction.operands.has(ScalarOperand::kBranch) && instruction.op != ScalarOp::kLoop;
  return branches || instruction.operands.has(ScalarOperand::kTarget) || instruction.op == ScalarOp::kJr ||
         instruction.op == ScalarOp::kJalr;
}

bool changes_flow(const ScalarInstruction& instruction) {
  return has_delay_slot(instruction) || instruction.op == ScalarOp::kLoop || instruction.op == ScalarOp::kBreak;
}

}  // namespace twistor
