#include "assembler/line_parser.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <utility>

#include "assembler/limits.hpp"
#include "isa/names.hpp"

namespace twistor::assembly {
namespace {

struct OperatorSign {
  std::string_view name;
  Operator op;
  int level;  // higher binds tighter
};

constexpr int kComparisonLevel = 3;

constexpr auto kBinaryOperators = std::to_array<OperatorSign>({
    {"or", Operator::kOr, 0},
    {"and", Operator::kAnd, 1},
    {"==", Operator::kEqual, kComparisonLevel},
    {"!=", Operator::kUnequal, kComparisonLevel},
    {"<", Operator::kLess, kComparisonLevel},
    {"<=", Operator::kLessEqual, kComparisonLevel},
    {">", Operator::kGreater, kComparisonLevel},
    {">=", Operator::kGreaterEqual, kComparisonLevel},
    {"|", Operator::kBitOr, 4},
    {"^", Operator::kBitXor, 5},
    {"&", Operator::kBitAnd, 6},
    {"<<", Operator::kShiftLeft, 7},
    {">>", Operator::kShiftRight, 7},
    {"+", Operator::kAdd, 8},
    {"-", Operator::kSubtract, 8},
    {"*", Operator::kMultiply, 9},
    {"/", Operator::kDivide, 9},
    {"//", Operator::kFloorDivide, 9},
    {"%", Operator::kModulo, 9},
});

constexpr auto kPrefixOperators = std::to_array<OperatorSign>({
    {"not", Operator::kNot, 2},
    {"-", Operator::kNegate, 10},
    {"~", Operator::kInvert, 10},
});

bool is_operator(std::string_view text) {
  return find_named(kBinaryOperators, text) != nullptr || find_named(kPrefixOperators, text) != nullptr;
}

template <typename... Operands>
Expr combine(ExprForm form, Expr first, Operands... others) {
  Expr result{.form = form, .where = first.where};
  result.operands.reserve(1 + sizeof...(others));
  result.operands.push_back(std::move(first));
  (result.operands.push_back(std::move(others)), ...);
  return result;
}

}  // namespace

bool is_free_name(std::string_view name) { return is_name(name) && !is_operator(name) && !reserved_value(name); }

LineParser::LineParser(std::vector<Token> tokens) : tokens_(std::move(tokens)) {}

const Token& LineParser::peek(std::size_t ahead) const { return tokens_[std::min(next_ + ahead, tokens_.size() - 1)]; }

const Token& LineParser::take() {
  const Token& token = peek();
  if (!at_end()) ++next_;
  return token;
}

bool LineParser::accept(std::string_view text) {
  if (peek().text != text) return false;
  take();
  return true;
}

void LineParser::expect(std::string_view text) {
  if (!accept(text)) reject(fmt::format("`{}`", text));
}

void LineParser::expect_end() const {
  if (!at_end()) fail(peek().where, fmt::format("unexpected `{}`", peek().text));
}

void LineParser::reject(std::string_view expected) const {
  fail(peek().where, at_end() ? fmt::format("expected {}", expected)
                              : fmt::format("expected {}, but found `{}`", expected, peek().text));
}

std::string_view LineParser::new_name() {
  if (!is_name(peek().text)) reject("a name");
  if (!is_free_name(peek().text)) fail(peek().where, fmt::format("`{}` is reserved: choose another name", peek().text));
  return take().text;
}

std::string_view LineParser::string() {
  if (peek().type != TokenType::kString) reject("a string in double quotes");
  const std::string_view quoted = take().text;
  return quoted.substr(1, quoted.size() - 2);
}

void LineParser::deepen() {
  if (++depth_ > kMaxWrittenNesting) {
    fail(peek().where, fmt::format("the expression nests more than {} deep", kMaxWrittenNesting));
  }
}

Expr LineParser::expression() {
  deepen();
  Expr result = binary(0);
  if (accept("?")) {
    Expr if_true = expression();
    expect(":");
    result = combine(ExprForm::kConditional, std::move(result), std::move(if_true), expression());
  }
  --depth_;
  return result;
}

Expr LineParser::binary(int loosest) {
  Expr result = prefixed(loosest);
  for (bool compared = false;;) {
    const OperatorSign* sign = find_named(kBinaryOperators, peek().text);
    if (sign == nullptr || sign->level < loosest) return result;
    if (compared && sign->level == kComparisonLevel) {
      fail(peek().where, "comparisons do not chain: join them with `and`");
    }
    compared = sign->level == kComparisonLevel;
    take();
    result = combine(ExprForm::kBinary, std::move(result), binary(sign->level + 1));
    result.op = sign->op;
  }
}

Expr LineParser::prefixed(int loosest) {
  const OperatorSign* sign = find_named(kPrefixOperators, peek().text);
  if (sign == nullptr || sign->level < loosest) return primary();
  deepen();
  Expr result{.form = ExprForm::kUnary, .where = take().where, .op = sign->op};
  result.operands.push_back(binary(sign->level));
  --depth_;
  return result;
}

Expr LineParser::primary() {
  const Location where = peek().where;
  if (peek().type == TokenType::kNumber) return {.where = where, .literal = number_value(take().number)};
  Expr result;
  if (accept("(")) {
    result = operand();
    expect(")");
  } else if (accept("[")) {
    result = combine(ExprForm::kMemory, expression());
    result.where = where;
    expect("]");
  } else {
    result = word();
  }
  return result;
}

Expr LineParser::word() {
  Expr result{.where = peek().where, .name = peek().text};
  if (const std::optional<Value> reserved = reserved_value(result.name)) {
    take();
    result.literal = *reserved;
    return result;
  }
  if (result.name.starts_with('$')) fail(result.where, fmt::format("there is no register `{}`", result.name));
  if (!is_free_name(result.name.substr(0, result.name.find('.')))) reject("a value");
  take();
  result.form = accept("(") ? ExprForm::kCall : ExprForm::kName;
  if (result.form == ExprForm::kCall && !accept(")")) {
    result.operands = operands();
    expect(")");
  }
  return result;
}

Expr LineParser::operand() {
  Expr result = expression();
  if (!accept(":")) return result;
  return combine(ExprForm::kBoth, std::move(result), expression());
}

std::vector<Expr> LineParser::operands() {
  std::vector<Expr> result;
  do {
    result.push_back(operand());
  } while (accept(","));
  return result;
}

LineParser LineParser::slice(std::size_t from, std::size_t to) const {
  std::vector<Token> tokens(&tokens_[from], &tokens_[to]);
  tokens.push_back({TokenType::kEnd, "", tokens_[to].where});
  return LineParser(std::move(tokens));
}

Expr LineParser::address() {
  const std::size_t start = next_;
  Expr whole = expression();
  if (accept("(")) {
    Expr base = expression();
    expect(")");
    return combine(ExprForm::kDisplaced, std::move(whole), std::move(base));
  }

  // In `4 + table($t0)`, only the meaning of `table` tells a base from a function's argument.
  const Expr* last = &whole;
  while (last->form == ExprForm::kUnary || last->form == ExprForm::kBinary) last = &last->operands.back();
  if (last->form != ExprForm::kCall || last->operands.size() != 1) return whole;
  std::size_t name = start;
  while (tokens_[name].where.column != last->where.column) ++name;
  const auto count = [&](std::string_view text) {
    return std::count_if(&tokens_[start], &tokens_[name], [&](const Token& token) { return token.text == text; });
  };
  if (count("(") != count(")")) return whole;

  const std::string_view function = last->name;
  Expr base = last->operands.front();
  Expr result = combine(ExprForm::kDisplaced, slice(start, name + 1).expression(), std::move(base), std::move(whole));
  result.name = function;
  return result;
}

}  // namespace twistor::assembly
