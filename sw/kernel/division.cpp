// Quotients and roots, exactly, from the operations that the array has.
#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cmath>

#include "kernel/building.hpp"

namespace twistor::kernel {
namespace {

// A table of reciprocals may take half of a usual core's.
constexpr Integer kMostReciprocals = 256;
constexpr int kMostReciprocalBits = 31;

int bits_of(Integer value) { return static_cast<int>(std::bit_width(static_cast<std::uint64_t>(value))); }

Integer floor_quotient(Integer value, Integer divisor) {
  return (value - (value % divisor + divisor) % divisor) / divisor;
}

Integer reciprocal(Integer divisor, int bits) { return (power_of_two(bits) + divisor - 1) / divisor; }

// With just enough bits of the reciprocal to be exact over the range.
Expr by_constant(const Expr& a, Integer divisor) {
  const Range range = {floor_quotient(a.range().low, divisor), floor_quotient(a.range().high, divisor)};
  const Integer lowest = (divisor & (divisor - 1)) == 0 ? 0 : std::min<Integer>(range.low, 0);
  const Expr raised = a - lowest * divisor;
  int bits = 0;
  while ((reciprocal(divisor, bits) * divisor - power_of_two(bits)) * std::max<Integer>(raised.range().high, 1) >=
         power_of_two(bits)) {
    ++bits;
  }
  const Expr factor = made({.range = {reciprocal(divisor, bits), reciprocal(divisor, bits)}}, true);
  const Expr quotient = shifted_right(wide_product(raised, factor), bits);
  return narrowed(quotient + lowest, range);
}

Expr by_table(const Expr& a, const Expr& divisor, int bits) {
  std::vector<std::int64_t> table;
  for (Integer each = divisor.range().low; each <= divisor.range().high; ++each) {
    table.push_back(static_cast<std::int64_t>(reciprocal(each, bits)));
  }
  const Expr factor = lookup(table, divisor - divisor.range().low);
  return shifted_right(wide_product(a, factor), bits);
}

// a - b * c, which is known to be in `range`.
Expr left_over(const Expr& a, const Expr& b, const Expr& c, const Range& range) {
  return made({Operation::kSubtract, {a.node(), wide_product(b, c).node()}, range});
}

Expr bit_by_bit(const Expr& a, const Expr& divisor) {
  Expr rest = a;
  Expr quotient = 0;
  for (int bit = bits_of(a.range().high / divisor.range().low) - 1; bit >= 0; --bit) {
    const Expr unit = power_of_two(bit);
    const Expr is_short = (rest >> bit) < divisor;
    quotient = quotient + where(is_short, 0, unit);
    const Integer most = std::min(rest.range().high, (divisor.range().high << bit) - 1);
    rest = left_over(rest, where(is_short, 0, divisor), unit, {0, most});
  }
  return quotient;
}

// Of a number that is not negative, by a positive one.
Expr natural_quotient(const Expr& a, const Expr& divisor) {
  const auto [least, most] = divisor.range();
  const int bits = bits_of(a.range().high) + bits_of(most);
  const bool has_table = most - least < kMostReciprocals && bits <= kMostReciprocalBits;
  return narrowed(has_table ? by_table(a, divisor, bits) : bit_by_bit(a, divisor),
                  {a.range().low / most, a.range().high / least});
}

Integer whole_root(Integer value) { return static_cast<Integer>(std::sqrt(static_cast<double>(value))); }

}  // namespace

Expr operator/(const Expr& a, const Expr& b) {
  if (b.range() == Range{0, 0}) refuse("this divides by zero");
  const Expr is_flipped = b < 0;
  const Expr dividend = b.range().low < 0 ? where(is_flipped, -a, a) : a;
  const Expr divisor = maximum(abs(b), 1);
  const auto by_variable = [&] {
    // Rounded down, n / d is ~(~n / d).
    if (dividend.range().low >= 0) return natural_quotient(dividend, divisor);
    const Expr size = maximum(dividend, ~dividend);
    const Expr quotient = natural_quotient(narrowed(size, {0, size.range().high}), divisor);
    return where(dividend < 0, ~quotient, quotient);
  };
  const Expr quotient = is_number(divisor) ? by_constant(dividend, divisor.range().low) : by_variable();
  return where(equal(b, 0), 0, quotient);
}

Expr operator%(const Expr& a, const Expr& b) {
  const auto [least, most] = b.range();
  if (least == most && least > 0 && (least & (least - 1)) == 0) return a & (least - 1);
  Range range = {std::min<Integer>(least + 1, 0), std::max<Integer>(most - 1, 0)};
  if (a.range().low >= 0) range.high = std::min(range.high, a.range().high);
  const Expr is_zero = equal(b, 0);
  return left_over(where(is_zero, 0, a), a / b, b, range);
}

Expr root(const Expr& a) {
  const auto [least, most] = a.range();
  if (least < 0) refuse(fmt::format("a root takes no negative number, but this has the range {}..{}", least, most));
  Expr found = 0;
  for (int bit = bits_of(whole_root(most)) - 1; bit >= 0; --bit) {
    const Expr tried = found + power_of_two(bit);
    found = where(a < wide_product(tried, tried), found, tried);
  }
  return narrowed(found, {whole_root(least), whole_root(most)});
}

}  // namespace twistor::kernel
