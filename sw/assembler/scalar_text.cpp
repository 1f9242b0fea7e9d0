#include <fmt/format.h>

#include "assembler/half_text.hpp"
#include "isa/scalar_syntax.hpp"

namespace twistor::assembly {
namespace {

std::uint32_t operand_mask(ScalarOperand role) {
  // clang-format off
  switch (role) {
    case ScalarOperand::kRs: return kRsField.mask();
    case ScalarOperand::kRt: return kRtField.mask();
    case ScalarOperand::kShift: return kShiftField.mask();
    case ScalarOperand::kSigned:
    case ScalarOperand::kUnsigned:
    case ScalarOperand::kBranch: return kImmediateField.mask();
    case ScalarOperand::kAddress: return kRsField.mask() | kImmediateField.mask();
    case ScalarOperand::kTarget: return kTargetField.mask();
    case ScalarOperand::kWait: return kWaitField.mask();
    case ScalarOperand::kStage: return kStageField.mask();
    default: return kRdField.mask();
  }
  // clang-format on
}

bool spells(const ScalarSpelling& spelling, std::uint32_t bits) {
  if (is_transfer(spelling.op)) bits &= ~kShiftField.mask();
  for (const ScalarOperand role : spelling.operands) bits &= ~operand_mask(role);
  return bits == scalar_instruction(spelling.op).pattern.match;
}

std::string operand_text(ScalarOperand role, std::uint32_t bits, const std::string& target, const ProgramNames& names) {
  const auto reg = [&](ScalarField field) { return fmt::format("${}", kScalarRegisterNames.at(field.get(bits))); };
  const std::uint32_t stage = kStageField.get(bits);
  // clang-format off
  switch (role) {
    case ScalarOperand::kRd: return reg(kRdField);
    case ScalarOperand::kRs: return reg(kRsField);
    case ScalarOperand::kRt: return reg(kRtField);
    case ScalarOperand::kShift: return std::to_string(kShiftField.get(bits));
    case ScalarOperand::kSigned: return std::to_string(signed_immediate(bits));
    case ScalarOperand::kUnsigned: return fmt::format("{:#x}", kImmediateField.get(bits));
    case ScalarOperand::kAddress: return fmt::format("{}({})", signed_immediate(bits), reg(kRsField));
    case ScalarOperand::kBranch:
    case ScalarOperand::kTarget: return target;
    case ScalarOperand::kTransferName: return std::string(kTransferRegisters.at(kRdField.get(bits) - 1).name);
    case ScalarOperand::kWait: return std::to_string(kWaitField.get(bits));
    case ScalarOperand::kStage: return stage < names.stages.size() ? names.stages[stage] : std::to_string(stage);
    default: return fmt::format("${}", kRdField.get(bits));
  }
  // clang-format on
}

const ScalarSpelling& best_spelling(const ScalarInstruction& instruction, std::uint32_t bits) {
  for (const ScalarSpelling& pseudo : kPseudoInstructions) {
    if (pseudo.op == instruction.op && spells(pseudo, bits)) return pseudo;
  }
  return instruction;
}

}  // namespace

std::optional<std::int64_t> target_of(std::uint32_t bits, std::uint32_t address) {
  const ScalarInstruction* instruction = decode_scalar(bits);
  if (instruction == nullptr) return std::nullopt;
  if (instruction->operands.has(ScalarOperand::kBranch))
    return std::int64_t{address} + kWordBytes * (1 + signed_immediate(bits));
  if (instruction->operands.has(ScalarOperand::kTarget)) return kWordBytes * kTargetField.get(bits);
  return std::nullopt;
}

HalfText scalar_text(std::uint32_t bits, std::uint32_t address, const ProgramNames& names) {
  if (bits == 0) return {"", true};
  const ScalarInstruction* instruction = decode_scalar(bits);
  if (instruction == nullptr) return {"illegal", false};

  const std::int64_t place = target_of(bits, address).value_or(0);
  const std::string target = names.targets.contains(place) ? names.targets.at(place) : fmt::format("{:#x}", place);
  const ScalarSpelling& spelling = best_spelling(*instruction, bits);
  std::string text(spelling.name);
  if (is_transfer(spelling.op)) text += kTransferSuffixes.at(kShiftField.get(bits));
  for (std::string_view separator = " "; const ScalarOperand role : spelling.operands) {
    text.append(separator).append(operand_text(role, bits, target, names));
    separator = ", ";
  }
  return {text, spells(spelling, bits)};
}

}  // namespace twistor::assembly
