#pragma once

#include <array>
#include <cstdint>

#include "isa/effects.hpp"
#include "isa/program.hpp"

namespace twistor::iss {

using ScalarRegisters = std::array<std::uint32_t, kRegisters>;

struct ScalarPart {
  std::uint32_t bits = 0;
  ScalarOp op = ScalarOp::kSll;
  bool changes_flow = false;
  std::uint8_t rs = 0;
  std::uint8_t rt = 0;
  // Register 0 stands for none.
  std::uint8_t destination = 0;
  std::array<std::uint8_t, 2> sources{};
};

// An array instruction whose unused fields have their default values, and what follows from it.
struct ArrayPart : ArrayOp, ArrayEffects {
  bool multiplies = false;
  std::array<std::uint8_t, 3> sources{};  // PE registers read as a, b and c; 0 for none
};

// A word of control memory, taken apart once when it is stored.
struct DecodedWord {
  DecodedWord() = default;  // memory that was never written
  explicit DecodedWord(const Word& word);

  bool legal = false;
  ScalarPart scalar;
  ArrayPart array;
};

// Each is base + offset, not yet wrapped.
struct LocalAddresses {
  LocalAddresses(const ArrayOp& op, const ScalarRegisters& scalars)
      : a(sum(scalars, op.a_base, op.a_offset)),
        b(sum(scalars, op.b_base(), op.b_offset())),
        d(sum(scalars, op.d_base, op.d_offset)) {}

  static std::uint32_t sum(const ScalarRegisters& scalars, int base, int offset) {
    return (base == 0 ? 0 : scalars[static_cast<std::size_t>(kBaseRegisterBias + base)]) +
           static_cast<std::uint32_t>(offset);
  }

  std::uint32_t a;
  std::uint32_t b;
  std::uint32_t d;
};

}  // namespace twistor::iss
