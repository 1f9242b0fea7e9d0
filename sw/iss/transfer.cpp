#include "iss/transfer.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <span>

#include "iss/memories.hpp"
#include "iss/trap.hpp"

namespace twistor::iss {
namespace {

Access inner_access(const Transfer& transfer) { return transfer.is_store ? Access::kRead : Access::kWrite; }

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

std::span<std::uint8_t> claim_data_row(const Transfer& transfer, std::uint32_t row, Memories& memories) {
  const std::size_t bytes = transfer.row_bytes();
  const std::size_t first = transfer.internal + row * bytes;
  if (first % 2 != 0 || first + bytes > memories.data.size()) throw Trap{Fault::kTransferRange};
  for (std::size_t at = first; at < first + bytes; at += 2) memories.ownership.claim_data(at, inner_access(transfer));
  return std::span(memories.data).subspan(first, bytes);
}

// Claims the local word of each element of a row, and calls visit(element, word).
template <class Visitor>
void for_each_local_word(const Transfer& transfer, std::uint32_t row, Memories& memories, Visitor visit) {
  const std::size_t run = transfer.elements_per_pe();
  const std::size_t length = transfer.length;
  const std::size_t pes = memories.pes;
  const Access access = inner_access(transfer);
  std::size_t round_address = transfer.internal + row * transfer.row_step;
  std::size_t element = 0;
  for (std::size_t turn = 0; element < length; ++turn) {
    if (turn == pes) {
      turn = 0;
      round_address += run;
    }
    const std::size_t pe = (transfer.first_pe(row) + turn) & (pes - 1);
    for (std::size_t within = 0; within < run && element < length; ++within, ++element) {
      const std::size_t address = memories.wrap(round_address + within);
      memories.ownership.claim_local(address, pe, access);
      visit(element, memories.line(address)[pe]);
    }
  }
}

void gather(const Transfer& transfer, std::uint32_t row, Memories& memories, std::span<std::uint8_t> bytes) {
  const std::size_t width = transfer.element_bytes();
  for_each_local_word(transfer, row, memories, [=](std::size_t element, std::uint16_t word) {
    bytes[element * width] = static_cast<std::uint8_t>(word);
    if (width == 2) bytes[element * 2 + 1] = static_cast<std::uint8_t>(word >> 8);
  });
}

void scatter(const Transfer& transfer, std::uint32_t row, Memories& memories, std::span<const std::uint8_t> bytes) {
  const std::size_t width = transfer.element_bytes();
  for_each_local_word(transfer, row, memories, [=](std::size_t element, std::uint16_t& word) {
    word = static_cast<std::uint16_t>(bytes[element * width] | (width == 2 ? bytes[element * 2 + 1] << 8 : 0));
  });
}

}  // namespace

void perform(const Transfer& transfer, Memories& memories) {
  if (transfer.is_empty()) return;
  const bool is_local = transfer.mode != TransferMode::kControl;
  std::vector<std::uint8_t> buffer(is_local ? transfer.row_bytes() : 0);
  for (std::uint32_t row = 0; row < transfer.rows; ++row) {
    const std::span<std::uint8_t> bytes = is_local ? buffer : claim_data_row(transfer, row, memories);
    const std::uint32_t address = bus_address(transfer, row, memories);
    if (transfer.is_store) {
      protect_text(transfer, row, memories);
      if (is_local) gather(transfer, row, memories, bytes);
      memories.external.write(address, bytes);
    } else {
      memories.external.read(address, bytes);
      if (is_local) scatter(transfer, row, memories, bytes);
    }
  }
}

}  // namespace twistor::iss
