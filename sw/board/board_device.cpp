#include "board/board_device.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>
#include <thread>
#include <utility>

#include "isa/host_registers.hpp"

namespace twistor::board {
namespace {

constexpr std::uint32_t kMemoryBytes = 32 << 20;
constexpr std::uint32_t kCyclesPerMicrosecond = 60;

// The whole words that one request can hold of the bytes from `address` on.
struct Piece {
  Piece(std::uint32_t address, std::size_t wanted)
      : skipped(address % 4),
        bytes(std::min(wanted, 4 * Link::kMostWords - skipped)),
        words((skipped + bytes + 3) / 4) {}

  std::uint32_t skipped;
  std::size_t bytes;
  std::size_t words;
};

}  // namespace

BoardDevice::BoardDevice(const std::filesystem::path& port) : link_(port) {
  // A read goes first, since the board takes a write with the last request's number for a repeat.
  if ((link_.read(Space::kRegisters, kRegStatus, 1).front() & kStatusBusy) != 0) {
    link_.write(Space::kRegisters, kRegCommand, {{kCommandAbort}});
  }
}

void BoardDevice::flush() {
  if (!waiting_.empty()) link_.write(Space::kRegisters, first_address_, std::exchange(waiting_, {}));
}

std::uint32_t BoardDevice::read_register(std::uint32_t address) {
  flush();
  return link_.read(Space::kRegisters, address, 1).front();
}

void BoardDevice::write_register(std::uint32_t address, std::uint32_t value) {
  constexpr std::uint32_t kLastPart = 16;
  if (address != next_address_ || waiting_.size() == Link::kMostWords) flush();
  if (waiting_.empty()) first_address_ = address;
  waiting_.push_back(value);
  const bool ends_word = address >= kRegControlMemory && address % kControlWordStride == kLastPart;
  next_address_ = address + (ends_word ? kControlWordStride - kLastPart : 4);
}

std::uint32_t BoardDevice::allocate(std::uint32_t bytes) {
  if (bytes > kMemoryBytes) {
    throw std::runtime_error(
        fmt::format("the work needs {} MiB, and the board has {}", (bytes >> 20) + 1, kMemoryBytes >> 20));
  }
  return 0;
}

void BoardDevice::read_memory(std::uint32_t bus_address, std::span<std::uint8_t> bytes) {
  flush();
  while (!bytes.empty()) {
    const Piece piece(bus_address, bytes.size());
    const Link::Words words = link_.read(Space::kMemory, bus_address - piece.skipped, piece.words);
    std::memcpy(bytes.data(), std::as_bytes(std::span(words)).data() + piece.skipped, piece.bytes);
    bytes = bytes.subspan(piece.bytes);
    bus_address += static_cast<std::uint32_t>(piece.bytes);
  }
}

void BoardDevice::write_memory(std::uint32_t bus_address, std::span<const std::uint8_t> bytes) {
  flush();
  while (!bytes.empty()) {
    const Piece piece(bus_address, bytes.size());
    const std::uint32_t start = bus_address - piece.skipped;
    Link::Words words =
        piece.bytes == 4 * piece.words ? Link::Words(piece.words) : link_.read(Space::kMemory, start, piece.words);
    std::memcpy(std::as_writable_bytes(std::span(words)).data() + piece.skipped, bytes.data(), piece.bytes);
    link_.write(Space::kMemory, start, words);
    bytes = bytes.subspan(piece.bytes);
    bus_address += static_cast<std::uint32_t>(piece.bytes);
  }
}

void BoardDevice::advance(std::uint32_t cycles) {
  flush();
  std::this_thread::sleep_for(std::chrono::microseconds(cycles / kCyclesPerMicrosecond));
}

}  // namespace twistor::board
