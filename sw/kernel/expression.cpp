#include "kernel/expression.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <atomic>

#include "kernel/building.hpp"

namespace twistor::kernel {
namespace {

using enum Operation;

constexpr int kMostBits = 16 * kMostWords;
constexpr int kDeepest = 5000;  // less than would overflow the stack

Expr binary(Operation operation, const Expr& a, const Expr& b, Range range) {
  return made({operation, {a.node(), b.node()}, range});
}

bool equals(const Expr& a, Integer value) { return is_number(a) && a.range().low == value; }

Range hull(std::initializer_list<Integer> values) { return {std::min(values), std::max(values)}; }

// The least 2^n - 1 that both are within, apart from their signs.
Integer all_bits(const Range& a, const Range& b) {
  Integer mask = 0;
  while (mask < std::max({a.high, b.high, ~a.low, ~b.low})) mask = 2 * mask + 1;
  return mask;
}

Expr bitwise(Operation operation, const Expr& a, const Expr& b) {
  const Range x = a.range();
  const Range y = b.range();
  if (is_number(a) && is_number(b)) {
    return operation == kAnd ? x.low & y.low : operation == kOr ? x.low | y.low : x.low ^ y.low;
  }
  const Integer mask = all_bits(x, y);
  if (operation == kAnd && (x.low >= 0 || y.low >= 0)) {
    return binary(kAnd, a, b, {0, std::min(x.low >= 0 ? x.high : mask, y.low >= 0 ? y.high : mask)});
  }
  return binary(operation, a, b, {std::min(x.low, y.low) < 0 ? ~mask : 0, mask});
}

void check_shift(const Expr& count, Integer most) {
  if (!Range{0, most}.contains(count.range())) {
    refuse(fmt::format("a shift must be in 0..{}, but this one has the range {}..{}", most, count.range().low,
                       count.range().high));
  }
}

// The machine shifts only by constants, so each bit of the count chooses.
template <typename Shift>
Expr shifted_by_bits(const Expr& a, const Expr& count, Shift shift) {
  Expr result = a;
  for (int bit = 1; bit <= count.range().high; bit *= 2) {
    result = where(count & bit, shift(result, bit), result);
  }
  return result;
}

}  // namespace

void refuse(const std::string& cause) { throw KernelError(traced_line + ": " + cause); }

void check_width(const Range& range) {
  if (range.words() <= kMostWords) return;
  refuse(fmt::format("this has the range {}..{}, which needs more than {} bits", range.low, range.high, kMostBits));
}

Expr finished(Node node) {
  static std::atomic<std::int64_t> nodes = 0;
  for (const auto& argument : node.arguments) {
    node.depth = std::max(node.depth, argument->depth + 1);
    node.open_states.insert(argument->open_states.begin(), argument->open_states.end());
  }
  if (node.operation == kLoop) {
    for (const auto& own : node.parts().states) node.open_states.erase(own->number);
    node.open_states.erase(node.parts().counter->number);
  }
  if (node.depth > kDeepest) refuse(fmt::format("over {} operations follow each other here", kDeepest));
  node.line = traced_line;
  node.serial = ++nodes;
  return Expr(std::make_shared<const Node>(std::move(node)));
}

Expr made(Node node, bool may_be_wide) {
  for (const auto& argument : node.arguments) {
    if (node.shape.is_scalar()) node.shape = argument->shape;
    if (!argument->shape.is_scalar() && argument->shape != node.shape) refuse("the operands differ in shape");
  }
  if (!may_be_wide) check_width(node.range);
  if (node.range.low == node.range.high) node = {.range = node.range, .shape = node.shape};
  return finished(std::move(node));
}

Expr with_range(const Expr& a, Range range) { return range == a.range() ? a : made({kSame, {a.node()}, range}); }

Expr narrowed(const Expr& a, Range range) { return range.contains(a.range()) ? a : with_range(a, range); }

Expr wide_product(const Expr& a, const Expr& b) {
  if (equals(a, 1) || equals(b, 1)) return equals(a, 1) ? b : a;
  const Range x = a.range();
  const Range y = b.range();
  Range range = hull({x.low * y.low, x.low * y.high, x.high * y.low, x.high * y.high});
  if (a.node() == b.node()) range.low = std::max<Integer>(range.low, 0);
  return made({kMultiply, {a.node(), b.node()}, range}, true);
}

Expr shifted_right(const Expr& a, Integer count) {
  const int bits = static_cast<int>(std::min<Integer>(count, 16 * a.range().words()));
  if (bits == 0) return a;
  return made({kShiftRight, {a.node()}, {a.range().low >> bits, a.range().high >> bits}, bits});
}

int Range::words() const {
  int count = 1;
  for (Integer rest = low < 0 ? 2 * std::max(~low, high) : high; rest > 0xffff; rest >>= 16) ++count;
  return count;
}

Expr::Expr(Integer value) : Expr(made({.range = {value, value}})) {}

Expr operator+(const Expr& a, const Expr& b) {
  if (equals(a, 0) || equals(b, 0)) return equals(a, 0) ? b : a;
  return binary(kAdd, a, b, {a.range().low + b.range().low, a.range().high + b.range().high});
}

Expr operator-(const Expr& a, const Expr& b) {
  return equals(b, 0) ? a : binary(kSubtract, a, b, {a.range().low - b.range().high, a.range().high - b.range().low});
}

Expr operator*(const Expr& a, const Expr& b) {
  Expr product = wide_product(a, b);
  check_width(product.range());
  return product;
}

Expr operator<<(const Expr& a, const Expr& b) {
  check_shift(b, kMostBits - 1);
  const Range powers = {power_of_two(static_cast<int>(b.range().low)), power_of_two(static_cast<int>(b.range().high))};
  if (is_number(b)) return a * powers.low;
  const Expr power = shifted_by_bits(1, b, [&](const Expr& value, int bits) {
    return narrowed(value << bits, {1, std::min(value.range().high << bits, powers.high)});
  });
  return a * narrowed(power, powers);
}

Expr operator>>(const Expr& a, const Expr& b) {
  check_shift(b, 0xffff);
  if (is_number(b)) return shifted_right(a, b.range().low);
  return shifted_by_bits(a, minimum(b, kMostBits), shifted_right);
}

Expr operator&(const Expr& a, const Expr& b) { return bitwise(kAnd, a, b); }
Expr operator|(const Expr& a, const Expr& b) { return bitwise(kOr, a, b); }
Expr operator^(const Expr& a, const Expr& b) { return bitwise(kXor, a, b); }

Expr operator<(const Expr& a, const Expr& b) {
  return binary(kLess, a, b, {a.range().high < b.range().low ? 1 : 0, a.range().low < b.range().high ? 1 : 0});
}

Expr operator>(const Expr& a, const Expr& b) { return b < a; }
Expr operator<=(const Expr& a, const Expr& b) { return where(a > b, 0, 1); }
Expr operator>=(const Expr& a, const Expr& b) { return where(a < b, 0, 1); }

Expr equal(const Expr& a, const Expr& b) {
  const bool can_be = a.range().low <= b.range().high && b.range().low <= a.range().high;
  return binary(kEqual, a, b, {can_be && is_number(a) && is_number(b) ? 1 : 0, can_be ? 1 : 0});
}

Expr unequal(const Expr& a, const Expr& b) { return where(equal(a, b), 0, 1); }
Expr operator-(const Expr& a) { return 0 - a; }
Expr operator~(const Expr& a) { return -1 - a; }

Expr abs(const Expr& a) {
  if (a.range().low >= 0) return a;
  const Range range = {std::max<Integer>(-a.range().high, 0), std::max(-a.range().low, a.range().high)};
  const Node& node = *a.node();
  if (node.operation == kSubtract && node.arguments[0]->range.goes_with(node.arguments[1]->range))
    return made({kDistance, node.arguments, range});
  if (a.range().words() == 1) return binary(kDistance, a, 0, range);
  return narrowed(maximum(a, -a), range);
}

Expr minimum(const Expr& a, const Expr& b) {
  if (a.range().high <= b.range().low || b.range().high <= a.range().low)
    return a.range().high <= b.range().low ? a : b;
  return binary(kMin, a, b, {std::min(a.range().low, b.range().low), std::min(a.range().high, b.range().high)});
}

Expr maximum(const Expr& a, const Expr& b) {
  if (a.range().high <= b.range().low || b.range().high <= a.range().low)
    return a.range().high <= b.range().low ? b : a;
  return binary(kMax, a, b, {std::max(a.range().low, b.range().low), std::max(a.range().high, b.range().high)});
}

Expr where(const Expr& condition, const Expr& if_true, const Expr& if_false) {
  if (is_number(condition)) return equals(condition, 0) ? if_false : if_true;
  const Node& test = *condition.node();
  if (test.operation == kWhere && equals(Expr(test.arguments[1]), 0) && equals(Expr(test.arguments[2]), 1)) {
    return where(Expr(test.arguments[0]), if_false, if_true);
  }
  const Range x = if_true.range();
  const Range y = if_false.range();
  return made({kWhere, {condition.node(), if_true.node(), if_false.node()}, hull({x.low, x.high, y.low, y.high})});
}

Expr lookup(const std::vector<std::int64_t>& table, const Expr& index) {
  const Range places = index.range();
  if (!Range{0, std::ssize(table) - 1}.contains(places)) {
    refuse(fmt::format("the index has the range {}..{}, but the table has {} entries", places.low, places.high,
                       table.size()));
  }
  // Only the part that can be reached goes to the device.
  const std::vector<std::int64_t> part(table.begin() + static_cast<std::ptrdiff_t>(places.low),
                                       table.begin() + static_cast<std::ptrdiff_t>(places.high) + 1);
  const auto [least, most] = std::ranges::minmax(part);
  return made(
      {.operation = kLookup, .arguments = {(index - places.low).node()}, .range = {least, most}, .table = part});
}

}  // namespace twistor::kernel
