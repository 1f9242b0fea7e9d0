#pragma once

#include <cstddef>
#include <span>
#include <string_view>

#include "assembler/evaluator.hpp"
#include "assembler/syntax.hpp"

namespace twistor::assembly {

// One part of a word, in the scope where it stands. Operands are evaluated on demand, as some are bare names.
// In a procedure that may emit instructions, so each is asked for once, and from left to right.
class Part {
 public:
  Part(const Instruction& instruction, Evaluator& evaluator, const Scope& scope,
       std::span<const Instruction> following = {})
      : instruction_(&instruction), following_(following), evaluator_(&evaluator), scope_(&scope) {}

  [[nodiscard]] std::string_view name() const { return instruction_->name; }
  [[nodiscard]] std::string_view suffixes() const { return instruction_->suffixes; }
  [[nodiscard]] Location where() const { return instruction_->where; }
  [[nodiscard]] std::size_t size() const { return instruction_->operands.size(); }
  [[nodiscard]] const Expr& written(std::size_t index) const { return instruction_->operands.at(index); }
  Operand operator[](std::size_t index) const;           // with its scalars as they are before any call further right
  [[nodiscard]] Operand place(std::size_t index) const;  // the scalar or vector itself, to be written
  [[nodiscard]] bool precedes_call(std::size_t index) const;

  // A scalar register that is read. In a procedure, a number will do too.
  [[nodiscard]] int in_register(const Operand& operand) const;
  [[nodiscard]] int result(std::size_t index) const;       // one that is written
  [[nodiscard]] Operand address(std::size_t index) const;  // in data memory

  // `usage` names the operands, as "d, a, b" does. Fails unless there are as many.
  void expect_operands(std::string_view usage) const;

  // `suffix` is a view into suffixes().
  [[noreturn]] void reject_suffix(std::string_view suffix) const;
  [[nodiscard]] Location where_is(std::string_view suffix) const;

 private:
  const Instruction* instruction_;
  std::span<const Instruction> following_;  // in its word
  Evaluator* evaluator_;
  const Scope* scope_;
};

}  // namespace twistor::assembly
