// For the files that make expressions.
#pragma once

#include "kernel/expression.hpp"

namespace twistor::kernel {

constexpr Integer power_of_two(int exponent) { return Integer{1} << exponent; }

[[noreturn]] void refuse(const std::string& cause);

void check_width(const Range& range);

// Completes a node, whose shape is not its arguments'.
Expr finished(Node node);

// The same for one that works pixel by pixel. It becomes a constant if its range allows.
Expr made(Node node, bool may_be_wide = false);

// A promise that its values are in this range.
Expr narrowed(const Expr& a, Range range);

// Either may be wider than kMostWords, on the way to something that is not.
Expr wide_product(const Expr& a, const Expr& b);
Expr shifted_right(const Expr& a, Integer count);

inline bool is_number(const Expr& a) { return a.node()->operation == Operation::kConstant; }

}  // namespace twistor::kernel
