#include "dma_reference.hpp"

namespace twistor::dma_test {
namespace {

uint32_t element_bytes(const Command& command) { return command.element == Element::kBytes ? 1 : 2; }

}  // namespace

void Reference::run(const Command& command) {
  for (uint32_t row = 0; row < command.rows && command.length != 0 && !faulted; ++row) {
    faulted = !is_legal(command, row);
    for (uint32_t i = 0; i < command.length && !faulted; ++i) move(command, row, i);
  }
  if (!faulted) ++finished;
}

bool Reference::is_legal(const Command& command, uint32_t row) const {
  const uint32_t start = command.external + row * command.stride;
  const uint64_t bytes = uint64_t{command.length} * element_bytes(command);
  if (start % element_bytes(command) != 0 || start + bytes > memories.window.size()) return false;
  if (command.element != Element::kData) return true;
  return command.internal % 2 == 0 && command.internal + (row + 1) * bytes <= sizes.data_bytes;
}

void Reference::move(const Command& command, uint32_t row, uint32_t i) {
  const uint32_t run = command.run == 0 ? command.length : command.run;
  const uint32_t q = i / run;
  const uint32_t pe = ((command.internal >> 16) + row * command.row_pe + q) % sizes.pes;
  const uint32_t address =
      ((command.internal & 0xffff) + row * command.row_step + run * (q / sizes.pes) + i % run) % sizes.local_words;

  const bool data = command.element == Element::kData;
  const uint32_t index = data ? command.internal / 2 + row * command.length + i : pe * sizes.local_words + address;
  uint16_t& word = data ? memories.data.at(index) : memories.local.at(index);
  const uint32_t external = command.external + row * command.stride + i * element_bytes(command);

  if (!command.store) word = 0;
  for (uint32_t byte = 0; byte < element_bytes(command); ++byte) {
    uint8_t& outside = memories.window.at(external + byte);
    if (command.store) {
      outside = static_cast<uint8_t>(word >> (8 * byte));
      written_bytes.push_back({finished, true, external + byte, outside});
    } else {
      word |= static_cast<uint16_t>(outside << (8 * byte));
    }
  }
  ports.at(data ? kDataPort : pe % kLanes).push_back({finished, !command.store, index, word});
}

}  // namespace twistor::dma_test
