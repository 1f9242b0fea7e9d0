// The instructions for one pixel, before they are written out.
#pragma once

#include <set>
#include <string>
#include <vector>

#include "compiler/ir.hpp"
#include "kernel/node.hpp"

namespace twistor::kernel {

// 16 bits of a number. It is a temporary, or else a place in memory, or else a constant.
struct Digit {
  Range range = {};
  int temporary = -1;
  std::string place = {};

  [[nodiscard]] bool is_constant() const { return temporary < 0 && place.empty(); }
  [[nodiscard]] bool is_zero() const { return is_constant() && range.low == 0; }
  [[nodiscard]] bool is_unsigned() const { return range.high > 0x7fff; }  // and must be read so
};

inline Digit constant_digit(Integer value) { return {{value, value}}; }

// Whether one instruction can read both, as `.u` holds for both its operands.
inline bool go_together(const Digit& a, const Digit& b) {
  return !(a.is_unsigned() && b.range.low < 0) && !(b.is_unsigned() && a.range.low < 0);
}

using Digits = std::vector<Digit>;  // the lowest first

// The range of one digit of a number.
Range digit_range(const Range& whole, int digit);

enum class Alu : std::uint8_t {
  kMove,
  kPassB,
  kAdd,
  kSubtract,
  kAnd,
  kOr,
  kXor,
  kMin,
  kMax,
  kSelect,
  kCompare,
  kCompareOr,
  kLookUp,
  kCapture,
  kFetch,  // from the place of its first operand, with the second as the index
};
enum class Start : std::uint8_t { kPlain, kMultiply, kAccumulate, kCarry };
enum class Bits : std::uint8_t { kLow, kMiddle, kHigh };
enum class Condition : std::uint8_t { kLess, kGreaterEqual, kGreater, kLessEqual, kEqual, kUnequal };
constexpr Condition opposite(Condition condition) { return static_cast<Condition>(static_cast<int>(condition) ^ 1); }

// Whether operands are read as unsigned follows from their ranges.
struct Opcode {
  Alu alu = Alu::kMove;
  Start start = Start::kPlain;
  Bits bits = Bits::kLow;
  bool rounds = false;
  Condition condition = {};  // of kSelect
};

class Code {
 public:
  // Only some registers can multiply, and memory cannot. A copy for each use leaves the value itself free.
  explicit Code(bool copies_multipliers = false) : copies_multipliers_(copies_multipliers) {}

  // `result` is the range of the temporary that it makes. A multiplier is the third operand.
  Digit compute(Opcode opcode, Digits operands, const Range& result);
  void run(Opcode opcode, Digits operands);  // with no result

  Digit in_register(const Digit& digit);
  Digit as_multiplier(const Digit& digit);
  [[nodiscard]] bool has_too_many_multipliers() const;
  void store(const Digit& digit, const std::string& place);

  // Sends the values that last longest to `spilled(0)` and on, so that registers are enough. Returns how many words.
  int spill();

  [[nodiscard]] int size() const { return instructions_.count(); }

  // How many pixels to work on at once, so that each fills the waits of the others. A power of two.
  [[nodiscard]] int copies() const;

  [[nodiscard]] std::vector<std::string> lines() const;

 private:
  struct Instruction {
    Opcode opcode;
    Digits operands;
    bool has_result = false;
    std::string stored_in = {};
  };

  [[nodiscard]] compiler::Table<int> last_uses() const;
  [[nodiscard]] std::set<int> restricted() const;  // the multipliers and indices

  bool copies_multipliers_;
  compiler::Table<Instruction> instructions_;  // a temporary has the number of the one that makes it
};

}  // namespace twistor::kernel
