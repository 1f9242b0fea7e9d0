#pragma once

#include <algorithm>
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
  std::uint32_t length = 0;
  std::uint32_t rows = 0;
  std::uint32_t stride = 0;
  std::uint32_t run = 0;
  std::uint32_t row_step = 0;
  std::uint32_t row_pe = 0;

  [[nodiscard]] bool is_empty() const { return length == 0 || rows == 0; }
  [[nodiscard]] std::uint32_t element_bytes() const { return mode == TransferMode::kBytes ? 1 : 2; }
  [[nodiscard]] std::uint32_t row_bytes() const { return length * element_bytes(); }
  [[nodiscard]] std::uint32_t row_offset(std::uint32_t row) const { return external + row * stride; }
  [[nodiscard]] std::uint32_t first_pe(std::uint32_t row) const { return (internal >> 16) + row * row_pe; }
  [[nodiscard]] std::uint32_t elements_per_pe() const { return run == 0 ? length : run; }

  // Calls visit(element, local address, PE) for each element of a row. The addresses are not yet wrapped.
  template <class Visitor>
  void for_each_local_word(std::uint32_t row, std::size_t pes, Visitor visit) const {
    const std::size_t full_run = elements_per_pe();
    std::size_t address = internal + row * row_step;
    for (std::size_t element = 0, turn = 0; element < length; element += full_run) {
      const std::size_t pe = (first_pe(row) + turn) & (pes - 1);
      for (std::size_t n = 0, end = std::min(full_run, length - element); n < end; ++n)
        visit(element + n, address + n, pe);
      if ((++turn & (pes - 1)) == 0) address += full_run;
    }
  }
};

// Moves the data. Throws Trap at the first row that faults.
void perform(const Transfer& transfer, Memories& memories);

}  // namespace twistor::iss
