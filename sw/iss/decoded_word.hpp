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

  [[nodiscard]] bool is_nop() const { return bits == 0; }
};

struct LocalAddress {
  std::uint16_t base = 0;  // a scalar register's number
  std::uint16_t offset = 0;

  // Not yet wrapped.
  [[nodiscard]] std::uint32_t with(const ScalarRegisters& scalars) const { return scalars[base] + offset; }
};

// An array instruction whose unused fields have their default values, and what follows from it.
struct ArrayPart : ArrayOp, ArrayEffects {
  bool multiplies = false;
  std::array<std::uint8_t, 3> sources{};  // PE registers read as a, b and c; 0 for none
  LocalAddress a_address{}, b_address{}, d_address{};
};

// A word of control memory, taken apart once when it is stored.
struct DecodedWord {
  DecodedWord() = default;  // memory that was never written
  explicit DecodedWord(const Word& word);

  bool legal = false;
  ScalarPart scalar;
  ArrayPart array;
};

}  // namespace twistor::iss
