// The instructions for one pixel, before they are written out.
#pragma once

#include <string>
#include <vector>

#include "compiler/ir.hpp"
#include "kernel/expression.hpp"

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

class Code {
 public:
  // `result` is the range of the temporary that it makes. A multiplier is the third operand.
  Digit compute(std::string mnemonic, Digits operands, const Range& result);
  void run(std::string mnemonic, Digits operands);  // with no result

  Digit in_register(const Digit& digit);
  void store(const Digit& digit, const std::string& place);

  // Sends the values that last longest to `spilled(0)` and on, so that registers are enough. Returns how many words.
  int spill();

  [[nodiscard]] int size() const { return instructions_.count(); }
  [[nodiscard]] std::vector<std::string> lines() const;

 private:
  struct Instruction {
    std::string mnemonic;
    Digits operands;
    bool has_result = false;
    std::string stored_in = {};
  };

  [[nodiscard]] compiler::Table<int> last_uses() const;

  compiler::Table<Instruction> instructions_;  // a temporary has the number of the one that makes it
};

}  // namespace twistor::kernel
