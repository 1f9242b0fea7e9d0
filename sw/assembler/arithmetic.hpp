// The operators and built-in functions, on operands that have been evaluated.
#pragma once

#include <string_view>
#include <vector>

#include "assembler/syntax.hpp"

namespace twistor::assembly {

// Fails unless `number` is finite.
Value finite_value(double number, Location where);

Value apply_unary(Operator op, const Operand& operand);

// All but `and` and `or`, which do not always evaluate both sides.
Value apply_binary(Operator op, const Operand& left, const Operand& right);

// `series` is not among them, as it evaluates its own arguments.
bool is_built_in(std::string_view function);
Value apply_built_in(const Expr& call, const std::vector<Operand>& arguments);

// Fails with "`name` takes 2 arguments" unless `given` is `wanted`.
void check_argument_count(std::string_view name, std::size_t wanted, std::size_t given, Location where);

// Adds a term to the memory operand `sum`: a number, a base, an index or another memory operand.
void add_to_address(Value& sum, const Operand& term);

}  // namespace twistor::assembly
