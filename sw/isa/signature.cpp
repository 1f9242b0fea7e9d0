#include "isa/signature.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <stdexcept>

#include "isa/names.hpp"
#include "isa/transformed.hpp"

namespace twistor {
namespace {

double truth(bool holds) { return holds ? 1 : 0; }

// No operator is spelt as a name is.
constexpr auto kFormulaOperators = std::to_array<FormulaOperator>({
    {"+", 2, "({} + {})", [](const double* x) { return x[0] + x[1]; }},
    {"-", 2, "({} - {})", [](const double* x) { return x[0] - x[1]; }},
    {"*", 2, "({} * {})", [](const double* x) { return x[0] * x[1]; }},
    {"/", 2, "", [](const double* x) { return x[0] / x[1]; }},
    {"//", 2, "twistor_quotient({}, {})", [](const double* x) { return std::floor(x[0] / x[1]); }},
    {"%", 2, "twistor_remainder({}, {})", [](const double* x) { return x[0] - x[1] * std::floor(x[0] / x[1]); }},
    {"<<", 2, "((int64_t){} << {})", [](const double* x) { return x[0] * std::exp2(x[1]); }},
    {">>", 2, "((int64_t){} >> {})", [](const double* x) { return std::floor(x[0] / std::exp2(x[1])); }},
    {"==", 2, "({} == {})", [](const double* x) { return truth(x[0] == x[1]); }},
    {"!=", 2, "({} != {})", [](const double* x) { return truth(x[0] != x[1]); }},
    {"<", 2, "({} < {})", [](const double* x) { return truth(x[0] < x[1]); }},
    {"<=", 2, "({} <= {})", [](const double* x) { return truth(x[0] <= x[1]); }},
    {">", 2, "({} > {})", [](const double* x) { return truth(x[0] > x[1]); }},
    {">=", 2, "({} >= {})", [](const double* x) { return truth(x[0] >= x[1]); }},
    {"&&", 2, "({} != 0 && {} != 0)", [](const double* x) { return truth(x[0] != 0 && x[1] != 0); }},
    {"||", 2, "({} != 0 || {} != 0)", [](const double* x) { return truth(x[0] != 0 || x[1] != 0); }},
    {"?:", 3, "({} != 0 ? {} : {})", [](const double* x) { return x[0] != 0 ? x[1] : x[2]; }},
    {"min()", 2, "twistor_min({}, {})", [](const double* x) { return std::min(x[0], x[1]); }},
    {"max()", 2, "twistor_max({}, {})", [](const double* x) { return std::max(x[0], x[1]); }},
    {"round()", 1, "{}", [](const double* x) { return std::round(x[0]); }},
    {"ceil()", 1, "{}", [](const double* x) { return std::ceil(x[0]); }},
});

std::string spelt(const Formula& formula) {
  const auto apply = [](const FormulaOperator& known, std::span<std::string> operands) {
    if (known.name == "?:") return fmt::format("({} ? {} : {})", operands[0], operands[1], operands[2]);
    if (!known.name.ends_with("()")) return fmt::format("({} {} {})", operands[0], known.name, operands[1]);
    return fmt::format("{}{})", known.name.substr(0, known.name.size() - 1), fmt::join(operands, ", "));
  };
  const auto leaf = [](std::string_view term) {
    const std::optional<double> number = number_in(term);
    return number && *number != std::floor(*number) ? fmt::format("{:.4g}", *number) : std::string(term);
  };
  const std::string text = fold(formula, leaf, apply);
  return text.starts_with('(') ? text.substr(1, text.size() - 2) : text;
}

}  // namespace

const Parameter* find_parameter(const Signature& signature, std::string_view name) {
  const auto found = std::ranges::find(signature, name, &Parameter::name);
  return found == signature.end() ? nullptr : &*found;
}

std::string describe(const Signature& signature) {
  using enum Parameter::Kind;
  constexpr auto kWords = std::to_array({"", "option ", "out ", "", "in ", "out ", "inout ", ""});
  std::string text;
  for (const Parameter& each : signature) {
    if (each.kind == kCheck || each.kind == kWork || (each.kind == kValue && !each.value.empty())) continue;
    std::string line = fmt::format("{}{} {}", kWords.at(static_cast<std::size_t>(each.kind)),
                                   each.is_real() ? "real" : each.type, each.name);
    if (each.is_buffer()) line += fmt::format("[{}]", fmt::join(transformed(each.shape, spelt), ", "));
    if (each.count != 1) line += fmt::format("({})", each.count);
    if (!each.value.empty()) line += " = " + spelt(each.value);
    if (!each.least.empty()) line += fmt::format(", from {} to {}", spelt(each.least), spelt(each.most));
    text += each.help.empty() ? line + '\n' : fmt::format("{:<46}  {}\n", line, each.help);
  }
  return text;
}

const FormulaOperator* find_operator(std::string_view name) { return find_named(kFormulaOperators, name); }

std::optional<std::string> bare_name(const Formula& formula) {
  const std::vector<std::string_view> terms = terms_of(formula);
  return terms.size() == 1 && is_name(terms.front()) ? std::make_optional<std::string>(terms.front()) : std::nullopt;
}

std::vector<std::string_view> terms_of(const Formula& formula) {
  std::vector<std::string_view> terms = split(formula, ' ');
  terms.pop_back();
  return terms;
}

std::optional<double> number_in(std::string_view term) {
  double number = 0;
  if (is_name(term) || std::from_chars(term.begin(), term.end(), number).ptr != term.end()) return std::nullopt;
  return number;
}

void formula_is_damaged(const Formula& formula) {
  throw std::runtime_error(fmt::format("the program's signature is damaged: \"{}\" is no formula", formula));
}

}  // namespace twistor
