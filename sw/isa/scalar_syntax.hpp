// The pseudo-instructions, each of which is a way to write one scalar instruction.
#pragma once

#include <array>
#include <string_view>

#include "isa/names.hpp"
#include "isa/scalar_op.hpp"

namespace twistor {

// The disassembler takes the first row that fits a word.
inline constexpr auto kPseudoInstructions = std::to_array<ScalarSpelling>({
    {ScalarOp::kSll, "nop", {}},
    {ScalarOp::kOr, "move", {ScalarOperand::kRd, ScalarOperand::kRs}},
    {ScalarOp::kNor, "not", {ScalarOperand::kRd, ScalarOperand::kRs}},
    {ScalarOp::kSubu, "negu", {ScalarOperand::kRd, ScalarOperand::kRt}},
    {ScalarOp::kBeq, "b", {ScalarOperand::kBranch}},
    {ScalarOp::kBeq, "beqz", {ScalarOperand::kRs, ScalarOperand::kBranch}},
    {ScalarOp::kBne, "bnez", {ScalarOperand::kRs, ScalarOperand::kBranch}},
    {ScalarOp::kBreak, "halt", {}},
    {ScalarOp::kMfc2, "pop", {ScalarOperand::kRt}},
    {ScalarOp::kMtc2, "dmaset", {ScalarOperand::kTransferName, ScalarOperand::kRt}},
});

// Of an instruction or a pseudo-instruction. Null if there is none.
constexpr const ScalarSpelling* find_spelling(std::string_view name) {
  const ScalarSpelling* pseudo = find_named(kPseudoInstructions, name);
  return pseudo != nullptr ? pseudo : find_named(kScalarInstructions, name);
}

}  // namespace twistor
