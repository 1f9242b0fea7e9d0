// The instructions for one pixel, before they are written out.
#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "compiler/builder.hpp"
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
  kLess,
  kDistance,  // takes no multiplier
  kSelect,
  kCompare,
  kCompareOr,
  kLookUp,
  kCapture,
  kFetch,  // from the place of its first operand, with the second as the index
};
enum class Start : std::uint8_t { kPlain, kMultiply, kAccumulate, kCarry };
enum class Bits : std::uint8_t { kLow, kMiddle, kHigh, kSaturated };
using compiler::Comparison;

// Whether operands are read as unsigned follows from their ranges.
struct Opcode {
  Alu alu = Alu::kMove;
  Start start = Start::kPlain;
  Bits bits = Bits::kLow;
  bool rounds = false;
  Comparison condition = {};  // of kSelect
};

// Only some registers can multiply, and memory cannot. Each of these needs fewer of them than the one before.
enum class Multipliers : std::uint8_t {
  kKept,    // one from memory is loaded once
  kLoaded,  // for each use
  kCopied,  // so is one from a register
};

class Code {
 public:
  explicit Code(Multipliers multipliers) : multipliers_(multipliers) {}

  // `result` is the range of the temporary that it makes. A multiplier is the third operand.
  Digit compute(Opcode opcode, Digits operands, const Range& result);
  void run(Opcode opcode, Digits operands);  // with no result

  Digit in_register(const Digit& digit);
  Digit as_multiplier(const Digit& digit);
  [[nodiscard]] bool has_too_many_multipliers() const;
  void store(const Digit& digit, const std::string& place);  // of a temporary

  // Sends the values that last longest to `spilled(0)` and on, so that registers are enough. Returns how many words.
  int spill();

  // Reads single operands through the transfers' port, and not through that of stores.
  void spare_stores();

  [[nodiscard]] bool fetches() const;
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

  Multipliers multipliers_;
  std::map<std::string, Digit> kept_;          // by place
  compiler::Table<Instruction> instructions_;  // a temporary has the number of the one that makes it
};

}  // namespace twistor::kernel
