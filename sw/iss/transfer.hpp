#pragma once

#include <cstdint>

#include "isa/scalar_op.hpp"

namespace twistor::iss {

struct Memories;

// A queued transfer, with the transfer registers as they were then. See "Transfers" in docs/program/instructions.md.
struct Transfer {
  bool is_store = false;
  TransferMode mode = TransferMode::kWords;
  std::uint32_t external = 0;
  std::uint32_t internal = 0;
  std::uint16_t length = 0;
  std::uint16_t rows = 0;
  std::uint32_t stride = 0;
  std::uint16_t run = 0;
  std::uint16_t row_step = 0;
  std::uint16_t row_pe = 0;

  [[nodiscard]] bool is_empty() const { return length == 0 || rows == 0; }
  [[nodiscard]] std::uint32_t element_bytes() const { return mode == TransferMode::kBytes ? 1 : 2; }
  [[nodiscard]] std::uint32_t row_bytes() const { return length * element_bytes(); }
  [[nodiscard]] std::uint32_t row_offset(std::uint32_t row) const { return external + row * stride; }
  [[nodiscard]] std::uint32_t first_pe(std::uint32_t row) const { return (internal >> 16) + row * row_pe; }
  [[nodiscard]] std::uint32_t elements_per_pe() const { return run == 0 ? length : run; }
};

// Moves the data and claims what it touches. Throws Trap at the first row that faults.
void perform(const Transfer& transfer, Memories& memories);

}  // namespace twistor::iss
