// The host's end of the serial link. docs/board.md has the frames.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "board/serial_port.hpp"

namespace twistor::board {

enum class Space { kRegisters, kMemory };

// Repeats a request until it is answered. Throws std::runtime_error if it never is, or if the board refuses it.
class Link {
 public:
  using Words = std::vector<std::uint32_t>;
  static constexpr std::size_t kMostWords = 256;  // in one request

  explicit Link(const std::filesystem::path& port) : port_(port) {}

  Words read(Space space, std::uint32_t address, std::size_t count);
  void write(Space space, std::uint32_t address, std::span<const std::uint32_t> words);

 private:
  Words request(Space space, std::uint32_t address, std::size_t count, std::span<const std::uint32_t> payload);
  std::optional<Words> await_answer(std::uint32_t header, std::size_t count, std::chrono::milliseconds patience);

  SerialPort port_;
  std::uint16_t number_ = 0;
};

}  // namespace twistor::board
