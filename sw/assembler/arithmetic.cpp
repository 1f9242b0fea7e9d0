#include "assembler/arithmetic.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "isa/array_op.hpp"
#include "isa/names.hpp"

namespace twistor::assembly {
namespace {

constexpr int kLongestShift = 63;

struct BuiltIn {
  std::string_view name;
  double (*of_one)(double) = nullptr;
  double (*of_two)(double, double) = nullptr;
  bool folds = false;  // takes two or more arguments
};

constexpr auto kBuiltIns = std::to_array<BuiltIn>({
    {"round", [](double x) { return std::round(x); }},
    {"floor", [](double x) { return std::floor(x); }},
    {"ceil", [](double x) { return std::ceil(x); }},
    {"abs", [](double x) { return std::abs(x); }},
    {"sqrt", [](double x) { return std::sqrt(x); }},
    {"exp", [](double x) { return std::exp(x); }},
    {"log2", [](double x) { return std::log2(x); }},
    {"sin", [](double x) { return std::sin(x); }},
    {"cos", [](double x) { return std::cos(x); }},
    {"pow", nullptr, [](double x, double y) { return std::pow(x, y); }},
    {"atan2", nullptr, [](double y, double x) { return std::atan2(y, x); }},
    {"min", nullptr, [](double x, double y) { return std::min(x, y); }, true},
    {"max", nullptr, [](double x, double y) { return std::max(x, y); }, true},
});

double divisor(const Operand& operand) {
  if (operand.number() == 0) fail(operand.where, "division by zero");
  return operand.number();
}

// It has the sign of the divisor, to go with a quotient that is rounded down.
double floor_remainder(double x, double y) {
  const double remainder = std::fmod(x, y);
  return remainder != 0 && (remainder < 0) != (y < 0) ? remainder + y : remainder;
}

double shifted(const Operand& operand, const Operand& count, int direction) {
  const auto bits = static_cast<double>(operand.whole());
  return std::floor(std::ldexp(bits, direction * static_cast<int>(count.within(0, kLongestShift, "a shift count"))));
}

double compute(Operator op, const Operand& left, const Operand& right) {
  const double x = left.number();
  const double y = right.number();
  // clang-format off
  switch (op) {
    case Operator::kLess: return x < y ? 1 : 0;
    case Operator::kLessEqual: return x <= y ? 1 : 0;
    case Operator::kGreater: return x > y ? 1 : 0;
    case Operator::kGreaterEqual: return x >= y ? 1 : 0;
    case Operator::kBitOr: return static_cast<double>(left.whole() | right.whole());
    case Operator::kBitXor: return static_cast<double>(left.whole() ^ right.whole());
    case Operator::kBitAnd: return static_cast<double>(left.whole() & right.whole());
    case Operator::kShiftLeft: return shifted(left, right, 1);
    case Operator::kShiftRight: return shifted(left, right, -1);
    case Operator::kAdd: return x + y;
    case Operator::kSubtract: return x - y;
    case Operator::kMultiply: return x * y;
    case Operator::kDivide: return x / divisor(right);
    case Operator::kFloorDivide: return std::floor(x / divisor(right));
    default: return floor_remainder(x, divisor(right));
  }
  // clang-format on
}

void set_once(int& part, int value, std::string_view what, Location where) {
  if (value == 0) return;
  if (part != 0) fail(where, fmt::format("the address already has {}", what));
  part = value;
}

}  // namespace

Value finite_value(double number, Location where) {
  if (!std::isfinite(number)) fail(where, "the result is not a finite number");
  return number_value(number == 0 ? 0 : number);  // never -0, which atan2 would tell from 0
}

Value apply_unary(Operator op, const Operand& operand) {
  if (op == Operator::kNot) return number_value(operand.number() == 0 ? 1 : 0);
  return finite_value(op == Operator::kNegate ? -operand.number() : static_cast<double>(~operand.whole()),
                      operand.where);
}

Value apply_binary(Operator op, const Operand& left, const Operand& right) {
  if (op == Operator::kEqual || op == Operator::kUnequal) {
    return number_value((left.value == right.value) == (op == Operator::kEqual) ? 1 : 0);
  }
  return finite_value(compute(op, left, right), left.where);
}

bool is_built_in(std::string_view function) { return function == "v" || find_named(kBuiltIns, function) != nullptr; }

Value apply_built_in(const Expr& call, const std::vector<Operand>& arguments) {
  const BuiltIn* function = find_named(kBuiltIns, call.name);
  const bool takes_two = function != nullptr && function->of_two != nullptr;
  if (!takes_two || !function->folds || arguments.size() < 2) {
    check_argument_count(call.name, takes_two ? 2 : 1, arguments.size(), call.where);
  }
  if (function == nullptr) {
    const std::int64_t reg = arguments[0].within(0, kRegisters - 1, "a register's number");
    return {.type = Type::kVector, .reg = static_cast<int>(reg)};
  }
  double result = takes_two ? arguments[0].number() : function->of_one(arguments[0].number());
  for (std::size_t i = 1; takes_two && i < arguments.size(); ++i) {
    result = function->of_two(result, arguments[i].number());
  }
  return finite_value(result, call.where);
}

void check_argument_count(std::string_view name, std::size_t wanted, std::size_t given, Location where) {
  if (given != wanted) {
    fail(where, fmt::format("`{}` takes {} argument{}, not {}", name, wanted, wanted == 1 ? "" : "s", given));
  }
}

void add_to_address(Value& sum, const Operand& term) {
  Value part = term.value;
  if (term.is_named() && (term.is(Type::kScalar) || term.is(Type::kVector))) {
    (term.is(Type::kScalar) ? part.base : part.index) = part.reg;
  } else if (term.is(Type::kScalar)) {
    part.base = part.reg == 0 ? 0 : part.reg - kBaseRegisterBias;
    if (part.reg != 0 && (part.base < 1 || part.base >= 1 << kBaseBits)) term.reject("one of `$s1`..`$s7` as a base");
  } else if (term.is(Type::kVector)) {
    part.index = part.reg;
    if (part.index >= kNarrowRegisters) term.reject("one of `v1`..`v15` as an index");
  } else if (!term.is(Type::kNumber) && !term.is(Type::kMemory)) {
    term.reject("a number, a base, an index or a memory operand");
  }
  sum.number = finite_value(sum.number + part.number, term.where).number;
  set_once(sum.region, part.region, "a region", term.where);
  set_once(sum.base, part.base, "a base", term.where);
  set_once(sum.index, part.index, "an index", term.where);
}

}  // namespace twistor::assembly
