// How scalar instructions are written: their operands, and the pseudo-instructions that are one of them.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <string_view>

#include "isa/scalar_op.hpp"

namespace twistor {

enum class ScalarOperand : std::uint8_t {
  kRd,
  kRs,
  kRt,
  kShift,
  kSigned,
  kUnsigned,
  kAddress,  // offset(rs)
  kBranch,
  kTarget,
  kQueue,  // always $0
  kTransferNumber,
  kTransferName,
  kWait,
  kStage,
};

class ScalarOperands {
 public:
  constexpr ScalarOperands(std::initializer_list<ScalarOperand> operands) {
    for (const ScalarOperand operand : operands) operands_.at(size_++) = operand;
  }
  [[nodiscard]] constexpr const ScalarOperand* begin() const { return operands_.data(); }
  [[nodiscard]] constexpr const ScalarOperand* end() const { return begin() + size_; }
  [[nodiscard]] constexpr std::size_t size() const { return size_; }

 private:
  std::array<ScalarOperand, 3> operands_{};
  std::size_t size_ = 0;
};

constexpr ScalarOperands operands_of(ScalarFormat format) {
  using enum ScalarOperand;
  // clang-format off
  switch (format) {
    case ScalarFormat::kNone: break;
    case ScalarFormat::kRdRsRt: return {kRd, kRs, kRt};
    case ScalarFormat::kRdRtRs: return {kRd, kRt, kRs};
    case ScalarFormat::kRdRtShift: return {kRd, kRt, kShift};
    case ScalarFormat::kRsRt:
    case ScalarFormat::kTransfer: return {kRs, kRt};
    case ScalarFormat::kRdRs: return {kRd, kRs};
    case ScalarFormat::kRd: return {kRd};
    case ScalarFormat::kRs: return {kRs};
    case ScalarFormat::kRtRsSigned: return {kRt, kRs, kSigned};
    case ScalarFormat::kRtRsUnsigned: return {kRt, kRs, kUnsigned};
    case ScalarFormat::kRtUnsigned: return {kRt, kUnsigned};
    case ScalarFormat::kMemory: return {kRt, kAddress};
    case ScalarFormat::kBranchRsRt: return {kRs, kRt, kBranch};
    case ScalarFormat::kBranchRs:
    case ScalarFormat::kLoop: return {kRs, kBranch};
    case ScalarFormat::kJump: return {kTarget};
    case ScalarFormat::kFromQueue: return {kRt, kQueue};
    case ScalarFormat::kToTransfer: return {kRt, kTransferNumber};
    case ScalarFormat::kWait: return {kWait};
    case ScalarFormat::kStage: return {kStage};
  }
  // clang-format on
  return {};
}

// Fields that no operand fills are zero.
struct ScalarSpelling {
  std::string_view name;
  ScalarOp op;
  ScalarOperands operands;
};

// The disassembler takes the first row that fits a word.
inline constexpr auto kPseudoInstructions = std::to_array<ScalarSpelling>({
    {"nop", ScalarOp::kSll, {}},
    {"move", ScalarOp::kOr, {ScalarOperand::kRd, ScalarOperand::kRs}},
    {"not", ScalarOp::kNor, {ScalarOperand::kRd, ScalarOperand::kRs}},
    {"negu", ScalarOp::kSubu, {ScalarOperand::kRd, ScalarOperand::kRt}},
    {"b", ScalarOp::kBeq, {ScalarOperand::kBranch}},
    {"beqz", ScalarOp::kBeq, {ScalarOperand::kRs, ScalarOperand::kBranch}},
    {"bnez", ScalarOp::kBne, {ScalarOperand::kRs, ScalarOperand::kBranch}},
    {"halt", ScalarOp::kBreak, {}},
    {"pop", ScalarOp::kMfc2, {ScalarOperand::kRt}},
    {"dmaset", ScalarOp::kMtc2, {ScalarOperand::kTransferName, ScalarOperand::kRt}},
});

constexpr ScalarSpelling spelling_of(const ScalarInstruction& instruction) {
  return {instruction.name, instruction.op, operands_of(instruction.format)};
}

}  // namespace twistor
