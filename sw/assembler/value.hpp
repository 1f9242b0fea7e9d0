// What an expression stands for.
#pragma once

#include <compare>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "assembler/source.hpp"

namespace twistor::assembly {

enum class Type : std::uint8_t {
  kNumber,
  kScalar,     // reg
  kVector,     // reg
  kMemory,     // [base + number + index]
  kBoth,       // reg:[base + number + index]
  kDisplaced,  // number(reg), in a scalar load or store
  kRouting,    // reg is a Direction
  kId,
  kAcc,
  kSum,
  kColumns,
  kScalars,    // `number` named values from reg on
  kVectors,    // the same
  kProcedure,  // reg is its number
};

// Members that a type does not use are zero, so that values compare as wholes. A number is always finite.
// In a procedure, reg, base and index may also be the compiler's numbers for named values.
struct Value {
  Type type = Type::kNumber;
  double number = 0;
  int reg = 0;
  int base = 0;  // 0 for none, n for $s<n>
  int index = 0;
  int region = 0;

  std::partial_ordering operator<=>(const Value&) const = default;
};

inline Value number_value(double number) { return {.number = number}; }

inline Value member_of(const Value& group, int number) {
  return {.type = group.type == Type::kScalars ? Type::kScalar : Type::kVector, .reg = group.reg + number};
}

// The value of a register's name or of a word such as `left`.
std::optional<Value> reserved_value(std::string_view word);

// As it would be written, but for the names of values, which it does not know.
std::string to_text(const Value& value);

// A value and where it was written. The accessors fail there if it is not what they need.
struct Operand {
  Value value;
  Location where;

  [[nodiscard]] bool is(Type type) const { return value.type == type; }
  [[nodiscard]] double number() const;
  [[nodiscard]] std::int64_t whole() const;
  [[nodiscard]] std::int64_t within(std::int64_t least, std::int64_t most, std::string_view what) const;
  [[nodiscard]] std::int64_t signed_bits(int bits, std::string_view what) const;
  [[nodiscard]] std::int64_t unsigned_bits(int bits, std::string_view what) const;
  [[nodiscard]] std::int64_t any_bits(int bits, std::string_view what) const;  // signed or unsigned
  [[nodiscard]] int scalar() const;
  [[nodiscard]] Operand offset() const { return {number_value(value.number), where}; }  // of an address
  [[nodiscard]] bool is_named() const;                                                  // or made of what is
  [[noreturn]] void reject(std::string_view expected) const;
};

}  // namespace twistor::assembly
