// Arithmetic on arrays of exact integers. Each knows the range of its values, which decides how it is computed.
#pragma once

#include <concepts>

#include "kernel/node.hpp"

namespace twistor::kernel {

inline constexpr int kMostWords = 3;

// The line of the caller, unless one is given.
struct Line {
  // NOLINTNEXTLINE(google-explicit-constructor)
  Line(const std::string& file = __builtin_FILE(), int line = __builtin_LINE())
      : text(file + ":" + std::to_string(line)) {}
  std::string text;
};

class Expr {
 public:
  explicit Expr(std::shared_ptr<const Node> node) : node_(std::move(node)) {}

  [[nodiscard]] const std::shared_ptr<const Node>& node() const { return node_; }
  [[nodiscard]] const Range& range() const { return node_->range; }
  [[nodiscard]] const Shape& shape() const { return node_->shape; }

 private:
  std::shared_ptr<const Node> node_;
};

// An expression or a number, which notes the line where it is used.
struct Operand : Expr {
  // NOLINTNEXTLINE(google-explicit-constructor)
  Operand(const Expr& value, const std::string& file = __builtin_FILE(), int at = __builtin_LINE())
      : Expr(value), line(file, at) {}
  // NOLINTNEXTLINE(google-explicit-constructor)
  Operand(std::int64_t value, const std::string& file = __builtin_FILE(), int at = __builtin_LINE());
  // NOLINTNEXTLINE(google-explicit-constructor)
  Operand(std::floating_point auto value) = delete;

  Line line;
};

// All throw KernelError if the result may need more than kMostWords words. They mean what they do on Python's integers,
// so `>>`, `/` and `%` round down; but as in numpy, a divisor of 0 gives 0. A comparison gives 1 or 0. The operands
// have one shape, or are scalars.
Expr operator+(const Operand& a, const Operand& b);
Expr operator-(const Operand& a, const Operand& b);
Expr operator*(const Operand& a, const Operand& b);
Expr operator/(const Operand& a, const Operand& b);
Expr operator%(const Operand& a, const Operand& b);
Expr operator<<(const Operand& a, const Operand& b);
Expr operator>>(const Operand& a, const Operand& b);
Expr operator&(const Operand& a, const Operand& b);
Expr operator|(const Operand& a, const Operand& b);
Expr operator^(const Operand& a, const Operand& b);
Expr operator<(const Operand& a, const Operand& b);
Expr operator<=(const Operand& a, const Operand& b);
Expr operator>(const Operand& a, const Operand& b);
Expr operator>=(const Operand& a, const Operand& b);
Expr equal(const Operand& a, const Operand& b);
Expr unequal(const Operand& a, const Operand& b);
Expr operator-(const Operand& a);
Expr operator~(const Operand& a);
Expr abs(const Operand& a);
Expr root(const Operand& a);  // rounded down
Expr minimum(const Operand& a, const Operand& b);
Expr maximum(const Operand& a, const Operand& b);
Expr where(const Operand& condition, const Operand& if_true, const Operand& if_false);

// The same values, which the caller knows to be in this range.
Expr with_range(const Operand& a, Range range);

// Throws unless every value that `index` can have is a place in the table.
Expr lookup(const std::vector<std::int64_t>& table, const Operand& index);

}  // namespace twistor::kernel
