#include "assembler/part.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace twistor::assembly {

Operand Part::operator[](std::size_t index) const {
  Operand operand = place(index);
  if (evaluator_->reads_shared_scalar(operand.value) && precedes_call(index)) {
    operand.value = evaluator_->lowering()->copy(operand.value);
  }
  return operand;
}

bool Part::precedes_call(std::size_t index) const {
  const auto calls = [&](const Instruction& part) { return evaluator_->calls_procedure(part.operands, *scope_); };
  return evaluator_->calls_procedure(std::span(instruction_->operands).subspan(index + 1), *scope_) ||
         std::ranges::any_of(following_, calls);
}

Operand Part::place(std::size_t index) const {
  const Operand operand = evaluator_->evaluate(written(index), *scope_);
  if (operand.is_named() && evaluator_->lowering() == nullptr) {
    fail(operand.where, "a named value has a register only inside a `.procedure`");
  }
  if (operand.is(Type::kScalar) && operand.value.reg == kLinkRegister && evaluator_->lowering() != nullptr) {
    fail(operand.where, "in a procedure, `$ra` is the compiler's");
  }
  return operand;
}

int Part::in_register(const Operand& operand) const {
  Lowering* lowering = evaluator_->lowering();
  return lowering == nullptr ? operand.scalar() : lowering->builder().in_register(source_of(operand));
}

int Part::result(std::size_t index) const {
  const Operand operand = place(index);
  if (evaluator_->lowering() != nullptr && evaluator_->lowering()->is_unnamed(operand.value)) {
    fail(operand.where, "an expression cannot be written to");
  }
  return operand.scalar();
}

Operand Part::address(std::size_t index) const {
  Lowering* lowering = evaluator_->lowering();
  return lowering == nullptr ? (*this)[index] : lowering->as_address((*this)[index]);
}

void Part::expect_operands(std::string_view usage) const {
  const auto wanted = static_cast<std::size_t>(usage.empty() ? 0 : std::ranges::count(usage, ',') + 1);
  if (size() == wanted) return;
  const std::string list = fmt::format("{} operand{} ({})", wanted, wanted == 1 ? "" : "s", usage);
  fail(size() > wanted ? written(wanted).where : where(),
       fmt::format("`{}{}` takes {}, not {}", name(), suffixes(), wanted == 0 ? "no operands" : list, size()));
}

void Part::reject_suffix(std::string_view suffix) const {
  fail(where_is(suffix), fmt::format("`{}` takes no suffix `{}`", name(), suffix));
}

Location Part::where_is(std::string_view suffix) const {
  Location place = where();
  place.column += static_cast<int>(suffix.data() - name().data());
  return place;
}

}  // namespace twistor::assembly
