// Arithmetic on arrays of exact integers. Each knows the range of its values, which decides how it is computed.
#pragma once

#include <concepts>

#include "kernel/node.hpp"

namespace twistor::kernel {

inline constexpr int kMostWords = 3;

// The user's "file:line", which whoever traces sets before each operation. Its nodes and its errors get that.
inline thread_local std::string traced_line;

class Expr {
 public:
  explicit Expr(std::shared_ptr<const Node> node) : node_(std::move(node)) {}
  Expr(Integer value);                            // NOLINT(google-explicit-constructor)
  Expr(std::floating_point auto value) = delete;  // NOLINT(google-explicit-constructor)

  [[nodiscard]] const std::shared_ptr<const Node>& node() const { return node_; }
  [[nodiscard]] const Range& range() const { return node_->range; }
  [[nodiscard]] const Shape& shape() const { return node_->shape; }

 private:
  std::shared_ptr<const Node> node_;
};

// All throw KernelError if the result may need more than kMostWords words. They mean what they do on Python's integers,
// so `>>`, `/` and `%` round down; but as in numpy, a divisor of 0 gives 0. A comparison gives 1 or 0. The operands
// have one shape, or are scalars.
Expr operator+(const Expr& a, const Expr& b);
Expr operator-(const Expr& a, const Expr& b);
Expr operator*(const Expr& a, const Expr& b);
Expr operator/(const Expr& a, const Expr& b);
Expr operator%(const Expr& a, const Expr& b);
Expr operator<<(const Expr& a, const Expr& b);
Expr operator>>(const Expr& a, const Expr& b);
Expr operator&(const Expr& a, const Expr& b);
Expr operator|(const Expr& a, const Expr& b);
Expr operator^(const Expr& a, const Expr& b);
Expr operator<(const Expr& a, const Expr& b);
Expr operator<=(const Expr& a, const Expr& b);
Expr operator>(const Expr& a, const Expr& b);
Expr operator>=(const Expr& a, const Expr& b);
Expr equal(const Expr& a, const Expr& b);
Expr unequal(const Expr& a, const Expr& b);
Expr operator-(const Expr& a);
Expr operator~(const Expr& a);
Expr abs(const Expr& a);
Expr root(const Expr& a);  // rounded down
Expr minimum(const Expr& a, const Expr& b);
Expr maximum(const Expr& a, const Expr& b);
Expr where(const Expr& condition, const Expr& if_true, const Expr& if_false);

// The same values, which the caller knows to be in this range.
Expr with_range(const Expr& a, Range range);

// Throws unless every value that `index` can have is a place in the table.
Expr lookup(const std::vector<std::int64_t>& table, const Expr& index);

}  // namespace twistor::kernel
