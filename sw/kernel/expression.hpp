// Images as expressions of exact integers. Each knows the range of its values, which decides how it is computed.
#pragma once

#include <concepts>
#include <cstdint>
#include <memory>
#include <optional>
#include <stdexcept>
#include <string>
#include <vector>

namespace twistor::kernel {

class KernelError : public std::invalid_argument {
 public:
  using std::invalid_argument::invalid_argument;
};

enum class Type : std::uint8_t { kU8, kU16, kI16, kI32, kU32 };  // an input has one of the first three
int bytes_of(Type type);

using Integer = __int128;

struct Range {
  Integer low = 0;
  Integer high = 0;

  [[nodiscard]] bool contains(const Range& other) const { return low <= other.low && other.high <= high; }
  [[nodiscard]] int words() const;  // of 16 bits, signed only if it has to be
};
Range range_of(Type type);

inline constexpr int kMostWords = 3;
inline constexpr int kFurthestOffset = 255;

// clang-format off
enum class Operation : std::uint8_t {
  kConstant, kInput, kOffset, kLookup,
  kSame,  // its argument, whose range is known to be narrower
  kAdd, kSubtract, kMultiply, kShiftRight, kAnd, kOr, kXor, kMin, kMax, kLess, kEqual, kWhere,
};
// clang-format on

struct Node {
  Operation operation = Operation::kConstant;
  std::vector<std::shared_ptr<const Node>> arguments = {};
  Range range = {};  // a constant's value too
  int number = 0;    // of an input; or the shift
  int dy = 0;
  int dx = 0;
  std::vector<std::int64_t> table = {};
  std::string name = {};  // of an input
  std::string line = {};  // "file:line", for errors
  int depth = 0;
};

// The line of the caller, unless one is given.
struct Line {
  // NOLINTNEXTLINE(google-explicit-constructor)
  Line(const std::string& file = __builtin_FILE(), int line = __builtin_LINE())
      : text(file + ":" + std::to_string(line)) {}
  std::string text;
};

class Expr {
 public:
  explicit Expr(std::shared_ptr<const Node> node) : node_(std::move(node)) {}

  // The value `dy` rows down and `dx` columns to the right. Beyond the image, its edge repeats.
  Expr operator()(int dy, int dx, const Line& line = {__builtin_FILE(), __builtin_LINE()}) const;

  [[nodiscard]] const std::shared_ptr<const Node>& node() const { return node_; }
  [[nodiscard]] const Range& range() const { return node_->range; }

 private:
  std::shared_ptr<const Node> node_;
};

// An expression or a number, which notes the line where it is used.
struct Operand : Expr {
  // NOLINTNEXTLINE(google-explicit-constructor)
  Operand(const Expr& value, const std::string& file = __builtin_FILE(), int at = __builtin_LINE())
      : Expr(value), line(file, at) {}
  // NOLINTNEXTLINE(google-explicit-constructor)
  Operand(std::int64_t value, const std::string& file = __builtin_FILE(), int at = __builtin_LINE());
  // NOLINTNEXTLINE(google-explicit-constructor)
  Operand(std::floating_point auto value) = delete;

  Line line;
};

// Inputs are numbered from 0. `known` promises a narrower range than the type's.
Expr input(int number, Type type, const std::string& name = "p", std::optional<Range> known = {});

// All throw KernelError if the result may need more than kMostWords words. They mean what they do on Python's integers,
// so `>>`, `/` and `%` round down. A divisor is a positive constant. A comparison gives 1 or 0.
Expr operator+(const Operand& a, const Operand& b);
Expr operator-(const Operand& a, const Operand& b);
Expr operator*(const Operand& a, const Operand& b);
Expr operator/(const Operand& a, const Operand& b);
Expr operator%(const Operand& a, const Operand& b);
Expr operator<<(const Operand& a, const Operand& b);
Expr operator>>(const Operand& a, const Operand& b);
Expr operator&(const Operand& a, const Operand& b);
Expr operator|(const Operand& a, const Operand& b);
Expr operator^(const Operand& a, const Operand& b);
Expr operator<(const Operand& a, const Operand& b);
Expr operator<=(const Operand& a, const Operand& b);
Expr operator>(const Operand& a, const Operand& b);
Expr operator>=(const Operand& a, const Operand& b);
Expr equal(const Operand& a, const Operand& b);
Expr unequal(const Operand& a, const Operand& b);
Expr operator-(const Operand& a);
Expr operator~(const Operand& a);
Expr abs(const Operand& a);
Expr minimum(const Operand& a, const Operand& b);
Expr maximum(const Operand& a, const Operand& b);
Expr where(const Operand& condition, const Operand& if_true, const Operand& if_false);

// Throws unless every value that `index` can have is a place in the table.
Expr lookup(const std::vector<std::int64_t>& table, const Operand& index);

}  // namespace twistor::kernel
