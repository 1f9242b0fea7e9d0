// For the files that make expressions.
#pragma once

#include "kernel/expression.hpp"

namespace twistor::kernel {

constexpr Integer power_of_two(int exponent) { return Integer{1} << exponent; }

[[noreturn]] void refuse_at(const Line& line, const std::string& cause);

void check_width(const Range& range, const Line& line);

// Completes a node, whose shape is not its arguments'.
Expr finished(Node node, const Line& line);

// The same for one that works pixel by pixel. It becomes a constant if its range allows.
Expr made(Node node, const Line& line, bool may_be_wide = false);

// For the steps of an operation that is made of others.
Operand on(const Line& line, const Expr& value);
Operand number_on(const Line& line, Integer value);

// A promise that its values are in this range.
Expr narrowed(const Operand& a, Range range);

// Either may be wider than kMostWords, on the way to something that is not.
Expr wide_product(const Operand& a, const Expr& b);
Expr shifted_right(const Operand& a, Integer count);

inline bool is_number(const Expr& a) { return a.node()->operation == Operation::kConstant; }

}  // namespace twistor::kernel
