// What a program takes and gives. docs/program/signatures.md describes how it is declared.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace twistor {

// Numbers, parameters' names and operators in postfix order, with a space after each. Empty for none.
using Formula = std::string;

struct NumberType {
  std::string_view name;
  std::string_view c_name;
  std::string_view numpy_name;
  int bytes;

  [[nodiscard]] bool is_signed() const { return name.front() == 'i'; }
};

inline constexpr auto kNumberTypes = std::to_array<NumberType>({{"u8", "uint8_t", "uint8", 1},
                                                                {"i8", "int8_t", "int8", 1},
                                                                {"u16", "uint16_t", "uint16", 2},
                                                                {"i16", "int16_t", "int16", 2},
                                                                {"u32", "uint32_t", "uint32", 4},
                                                                {"i32", "int32_t", "int32", 4},
                                                                {"u64", "uint64_t", "uint64", 8},
                                                                {"i64", "int64_t", "int64", 8}});

struct Parameter {
  // Program images store these numbers.
  enum class Kind : std::uint8_t { kValue, kOption, kResult, kCheck, kIn, kOut, kInOut, kWork };

  std::string name;
  Kind kind = Kind::kValue;
  std::string type = "u32";  // of kNumberTypes; a record's name; or "int" or "real", which only the host has
  std::uint32_t element_bytes = 4;
  std::optional<std::uint32_t> address = {};  // in data memory. A buffer's word there gets its place in the window
  std::uint32_t count = 1;                    // of a value's or a result's elements
  std::vector<Formula> shape = {};            // of a buffer
  Formula value = {};                         // unless one is given; for a check, what must not be 0
  Formula least = {};
  Formula most = {};
  Formula stored = {};                       // what goes to data memory, if not the value itself
  std::vector<std::string> capacities = {};  // if a result exceeds one of these values, the run needs more room
  std::string help = {};

  [[nodiscard]] bool is_buffer() const { return kind >= Kind::kIn; }
  [[nodiscard]] bool is_value() const { return kind == Kind::kValue || kind == Kind::kOption; }
  [[nodiscard]] bool is_real() const { return type == "real" || !stored.empty(); }
  [[nodiscard]] bool is_flag() const { return !is_real() && least == "0 " && most == "1 "; }

  bool operator==(const Parameter&) const = default;
};

using Signature = std::vector<Parameter>;

// Null if there is none.
const Parameter* find_parameter(const Signature& signature, std::string_view name);

// A line for each parameter that a caller gives or gets, for people.
std::string describe(const Signature& signature);

struct FormulaOperator {
  std::string_view name;
  std::size_t operands;
  std::string_view in_c;  // a format. C computes with whole numbers that are not negative, so some have none
  double (*apply)(const double* operands);
};

// Null if there is none.
const FormulaOperator* find_operator(std::string_view name);

// The name, if the formula is nothing else.
std::optional<std::string> bare_name(const Formula& formula);

std::vector<std::string_view> terms_of(const Formula& formula);
std::optional<double> number_in(std::string_view term);
[[noreturn]] void formula_is_damaged(const Formula& formula);

// Works a formula out in any kind of value: `leaf` makes one of a number or a name, and `apply` combines them.
template <typename Leaf, typename Apply>
auto fold(const Formula& formula, Leaf leaf, Apply apply) {
  std::vector<decltype(leaf(""))> stack;
  for (const std::string_view term : terms_of(formula)) {
    const FormulaOperator* known = find_operator(term);
    if (known != nullptr && stack.size() < known->operands) formula_is_damaged(formula);
    auto value = known == nullptr ? leaf(term) : apply(*known, std::span(stack).last(known->operands));
    stack.resize(stack.size() - (known == nullptr ? 0 : known->operands));
    stack.push_back(std::move(value));
  }
  if (stack.size() != 1) formula_is_damaged(formula);
  return stack.front();
}

// `named` gives a parameter's value.
template <typename Named>
double evaluate(const Formula& formula, Named named) {
  return fold(
      formula,
      [&](std::string_view term) {
        const std::optional<double> number = number_in(term);
        return number ? *number : named(term);
      },
      [](const FormulaOperator& known, std::span<double> operands) { return known.apply(operands.data()); });
}

}  // namespace twistor
