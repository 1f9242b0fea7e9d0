#include "iss/transfer.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <span>

#include "iss/memories.hpp"
#include "iss/trap.hpp"

namespace twistor::iss {
namespace {

std::uint32_t bus_address(const Transfer& transfer, std::uint32_t row, const Memories& memories) {
  const std::uint64_t offset = transfer.row_offset(row);
  if (offset % transfer.element_bytes() != 0 || offset + transfer.row_bytes() > memories.window_size) {
    throw Trap{Fault::kTransferRange};
  }
  const std::uint64_t address = memories.window_base + offset;
  if (!memories.external.contains(address, transfer.row_bytes())) throw Trap{Fault::kBusError};
  return static_cast<std::uint32_t>(address);
}

// The core would run the old words or the new, as its pages come and go.
void protect_text(const Transfer& transfer, std::uint32_t row, const Memories& memories) {
  const std::uint64_t offset = transfer.row_offset(row);
  const std::uint64_t text_end = memories.text_address + std::uint64_t{memories.text_words} * kTextWordBytes;
  const std::uint64_t first = std::max<std::uint64_t>(offset, memories.text_address);
  if (first < std::min(offset + transfer.row_bytes(), text_end)) {
    throw Ownership::Conflict{fmt::format("writes external address {:#x}, which holds the program's text", first), {}};
  }
}

std::span<std::uint8_t> data_row(const Transfer& transfer, std::uint32_t row, Memories& memories) {
  const std::size_t bytes = transfer.row_bytes();
  const std::size_t first = transfer.internal + row * bytes;
  if (first % 2 != 0 || first + bytes > memories.data.size()) throw Trap{Fault::kTransferRange};
  return std::span(memories.data).subspan(first, bytes);
}

// Between local memory and a row's bytes.
void copy_row(const Transfer& transfer, std::uint32_t row, Memories& memories, std::uint8_t* bytes) {
  const auto copy = [bytes, is_store = transfer.is_store, is_wide = transfer.element_bytes() == 2,
                     local = memories.line(0), pes = memories.pes,
                     last = memories.local_words - 1](std::size_t n, std::size_t address, std::size_t pe) {
    std::uint16_t& word = local[(address & last) * pes + pe];
    std::uint8_t* element = bytes + (is_wide ? 2 * n : n);
    if (is_store) {
      const std::uint16_t value = word;
      element[0] = static_cast<std::uint8_t>(value);
      if (is_wide) element[1] = static_cast<std::uint8_t>(value >> 8);
    } else {
      word = static_cast<std::uint16_t>(is_wide ? element[0] | element[1] << 8 : element[0]);
    }
  };
  transfer.for_each_local_word(row, memories.pes, copy);
}

}  // namespace

void perform(const Transfer& transfer, Memories& memories) {
  if (transfer.is_empty()) return;
  const bool is_local = transfer.mode != TransferMode::kControl;
  std::vector<std::uint8_t> buffer(is_local ? transfer.row_bytes() : 0);
  for (std::uint32_t row = 0; row < transfer.rows; ++row) {
    const std::span<std::uint8_t> bytes = is_local ? buffer : data_row(transfer, row, memories);
    const std::uint32_t address = bus_address(transfer, row, memories);
    if (transfer.is_store) {
      protect_text(transfer, row, memories);
      if (is_local) copy_row(transfer, row, memories, bytes.data());
      memories.external.write(address, bytes);
    } else {
      memories.external.read(address, bytes);
      if (is_local) copy_row(transfer, row, memories, bytes.data());
    }
  }
}

}  // namespace twistor::iss
