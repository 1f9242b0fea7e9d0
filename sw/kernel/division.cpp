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
Expr by_constant(const Operand& a, Integer divisor) {
  const Range range = {floor_quotient(a.range().low, divisor), floor_quotient(a.range().high, divisor)};
  const Integer lowest = (divisor & (divisor - 1)) == 0 ? 0 : std::min<Integer>(range.low, 0);
  const Operand raised = on(a.line, a - number_on(a.line, lowest * divisor));
  int bits = 0;
  while ((reciprocal(divisor, bits) * divisor - power_of_two(bits)) * std::max<Integer>(raised.range().high, 1) >=
         power_of_two(bits)) {
    ++bits;
  }
  const Expr factor = made({.range = {reciprocal(divisor, bits), reciprocal(divisor, bits)}}, a.line, true);
  const Expr quotient = shifted_right(on(a.line, wide_product(raised, factor)), bits);
  return narrowed(on(a.line, on(a.line, quotient) + number_on(a.line, lowest)), range);
}

Expr by_table(const Operand& a, const Operand& divisor, int bits) {
  std::vector<std::int64_t> table;
  for (Integer each = divisor.range().low; each <= divisor.range().high; ++each) {
    table.push_back(static_cast<std::int64_t>(reciprocal(each, bits)));
  }
  const Expr factor = lookup(table, on(a.line, divisor - number_on(a.line, divisor.range().low)));
  return shifted_right(on(a.line, wide_product(a, factor)), bits);
}

// a - b * c, which is known to be in `range`.
Expr left_over(const Operand& a, const Expr& b, const Expr& c, const Range& range) {
  return made({Operation::kSubtract, {a.node(), wide_product(on(a.line, b), c).node()}, range}, a.line);
}

Expr bit_by_bit(const Operand& a, const Operand& divisor) {
  const Line& line = a.line;
  Operand rest = a;
  Operand quotient = number_on(line, 0);
  for (int bit = bits_of(a.range().high / divisor.range().low) - 1; bit >= 0; --bit) {
    const Operand unit = number_on(line, power_of_two(bit));
    const Operand is_short = on(line, on(line, rest >> bit) < divisor);
    quotient = on(line, quotient + where(is_short, 0, unit));
    const Integer most = std::min(rest.range().high, (divisor.range().high << bit) - 1);
    rest = on(line, left_over(rest, where(is_short, 0, divisor), unit, {0, most}));
  }
  return quotient;
}

// Of a number that is not negative, by a positive one.
Expr natural_quotient(const Operand& a, const Operand& divisor) {
  const auto [least, most] = divisor.range();
  const int bits = bits_of(a.range().high) + bits_of(most);
  const bool has_table = most - least < kMostReciprocals && bits <= kMostReciprocalBits;
  return narrowed(on(a.line, has_table ? by_table(a, divisor, bits) : bit_by_bit(a, divisor)),
                  {a.range().low / most, a.range().high / least});
}

Integer whole_root(Integer value) { return static_cast<Integer>(std::sqrt(static_cast<double>(value))); }

}  // namespace

Expr operator/(const Operand& a, const Operand& b) {
  const Line& line = a.line;
  if (b.range() == Range{0, 0}) refuse_at(line, "this divides by zero");
  const Operand is_flipped = on(line, on(line, b) < 0);
  const Operand dividend = b.range().low < 0 ? on(line, where(is_flipped, -a, a)) : a;
  const Operand divisor = on(line, maximum(on(line, abs(on(line, b))), 1));
  const auto by_variable = [&] {
    // Rounded down, n / d is ~(~n / d).
    if (dividend.range().low >= 0) return natural_quotient(dividend, divisor);
    const Operand size = on(line, maximum(dividend, ~dividend));
    const Operand quotient = on(line, natural_quotient(on(line, narrowed(size, {0, size.range().high})), divisor));
    return where(on(line, dividend < 0), ~quotient, quotient);
  };
  const Expr quotient = is_number(divisor) ? by_constant(dividend, divisor.range().low) : by_variable();
  return where(on(line, equal(on(line, b), 0)), 0, quotient);
}

Expr operator%(const Operand& a, const Operand& b) {
  const auto [least, most] = b.range();
  if (least == most && least > 0 && (least & (least - 1)) == 0) return a & number_on(a.line, least - 1);
  Range range = {std::min<Integer>(least + 1, 0), std::max<Integer>(most - 1, 0)};
  if (a.range().low >= 0) range.high = std::min(range.high, a.range().high);
  const Operand is_zero = on(a.line, equal(on(a.line, b), 0));
  return left_over(on(a.line, where(is_zero, 0, a)), a / b, b, range);
}

Expr root(const Operand& a) {
  const auto [least, most] = a.range();
  if (least < 0)
    refuse_at(a.line, fmt::format("a root takes no negative number, but this has the range {}..{}", least, most));
  Operand found = number_on(a.line, 0);
  for (int bit = bits_of(whole_root(most)) - 1; bit >= 0; --bit) {
    const Operand tried = on(a.line, found + number_on(a.line, power_of_two(bit)));
    found = on(a.line, where(on(a.line, a < wide_product(tried, tried)), found, tried));
  }
  return narrowed(found, {whole_root(least), whole_root(most)});
}

}  // namespace twistor::kernel
