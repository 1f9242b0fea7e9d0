#include "assembler/value.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <map>

#include "compiler/ir.hpp"
#include "isa/scalar_op.hpp"

namespace twistor::assembly {
namespace {

// Beyond this, a double no longer holds every whole number.
constexpr double kLargestWhole = 0x1p53;

using ReservedWords = std::map<std::string, Value, std::less<>>;

ReservedWords make_reserved_words() {
  ReservedWords words;
  const auto add = [&](const Value& value) { words.emplace(to_text(value), value); };
  for (int reg = 0; reg < kRegisters; ++reg) {
    add({.type = Type::kVector, .reg = reg});
    add({.type = Type::kScalar, .reg = reg});
    words.emplace(fmt::format("${}", reg), Value{.type = Type::kScalar, .reg = reg});
  }
  for (int direction = 0; direction <= static_cast<int>(Direction::kDown); ++direction) {
    add({.type = Type::kRouting, .reg = direction});
  }
  for (const Type type : {Type::kId, Type::kAcc, Type::kSum, Type::kColumns}) add({.type = type});
  return words;
}

std::string scalar_name(int reg) {
  return compiler::is_value(reg) ? "scalar"
                                 : fmt::format("${}", kScalarRegisterNames.at(static_cast<std::size_t>(reg)));
}

std::string vector_name(int reg) { return compiler::is_value(reg) ? "vector" : fmt::format("v{}", reg); }

std::string memory_text(const Value& value) {
  std::string terms;
  const auto add = [&](std::string_view sign, const std::string& term) {
    terms += terms.empty() ? term : fmt::format(" {} {}", sign, term);
  };
  if (value.base != 0) add("+", scalar_name(kBaseRegisterBias + value.base));
  if (value.number != 0 || (value.base == 0 && value.index == 0)) {
    add(value.number < 0 ? "-" : "+", fmt::format("{}", terms.empty() ? value.number : std::abs(value.number)));
  }
  if (value.index != 0) add("+", vector_name(value.index));
  return "[" + terms + "]";
}

}  // namespace

std::optional<Value> reserved_value(std::string_view word) {
  static const ReservedWords words = make_reserved_words();
  const auto found = words.find(word);
  return found == words.end() ? std::nullopt : std::optional(found->second);
}

std::string to_text(const Value& value) {
  const int reg = value.reg;
  switch (value.type) {
    case Type::kNumber:
      break;
    case Type::kScalar:
      return scalar_name(reg);
    case Type::kVector:
      return vector_name(reg);
    case Type::kMemory:
      return memory_text(value);
    case Type::kBoth:
      return fmt::format("{}:{}", vector_name(reg), memory_text(value));
    case Type::kDisplaced:
      return fmt::format("{}({})", value.number, scalar_name(reg));
    case Type::kRouting:
      return std::string(reg == 0 ? "rr" : value_name(static_cast<Direction>(reg)));
    case Type::kId:
      return "id";
    case Type::kAcc:
      return "acc";
    case Type::kSum:
      return "sum";
    case Type::kColumns:
      return "columns";
    case Type::kScalars:
    case Type::kVectors:
      return fmt::format("{}({})", value.type == Type::kScalars ? "scalar" : "vector", value.number);
    case Type::kProcedure:
      return "procedure";
  }
  return fmt::format("{}", value.number);
}

double Operand::number() const {
  if (!is(Type::kNumber)) reject("a number");
  return value.number;
}

std::int64_t Operand::whole() const {
  if (number() != std::floor(value.number)) reject("a whole number");
  if (std::abs(value.number) > kLargestWhole) reject("a whole number of at most 53 bits");
  return static_cast<std::int64_t>(value.number);
}

std::int64_t Operand::within(std::int64_t least, std::int64_t most, std::string_view what) const {
  const std::int64_t result = whole();
  if (result < least || result > most) {
    fail(where, fmt::format("{} must be in {}..{}, but is {}", what, least, most, result));
  }
  return result;
}

std::int64_t Operand::signed_bits(int bits, std::string_view what) const {
  const std::int64_t half = std::int64_t{1} << (bits - 1);
  return within(-half, half - 1, what);
}

std::int64_t Operand::unsigned_bits(int bits, std::string_view what) const {
  return within(0, (std::int64_t{1} << bits) - 1, what);
}

std::int64_t Operand::any_bits(int bits, std::string_view what) const {
  const std::int64_t half = std::int64_t{1} << (bits - 1);
  return within(-half, 2 * half - 1, what);
}

int Operand::scalar() const {
  if (!is(Type::kScalar)) reject("a scalar register");
  return value.reg;
}

bool Operand::is_named() const {
  return !is(Type::kProcedure) && compiler::is_value(std::max({value.reg, value.base, value.index}));
}

void Operand::reject(std::string_view expected) const {
  fail(where, fmt::format("expected {}, but this is `{}`", expected, to_text(value)));
}

}  // namespace twistor::assembly
