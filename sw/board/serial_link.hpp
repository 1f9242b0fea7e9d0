// The host's end of the serial link. docs/integrate/board.md has the frames.
#pragma once

#include <optional>

#include "board/link.hpp"
#include "board/serial_port.hpp"

namespace twistor::board {

// Sends one request at a time, and repeats it until it is answered.
class SerialLink final : public Link {
 public:
  explicit SerialLink(const std::filesystem::path& port) : port_(port) {}

  [[nodiscard]] std::uint32_t memory_bytes() const override { return 32 << 20; }
  // A frame takes far longer to arrive than to work on.
  [[nodiscard]] bool overlaps() const override { return false; }

  Words read_registers(std::span<const RegisterRange> ranges) override;
  void write_registers(std::span<const RegisterWrite> writes) override;
  void read_memory(std::uint32_t address, std::span<std::uint8_t> bytes) override;
  void write_memory(std::uint32_t address, std::span<const std::uint8_t> bytes) override;

 private:
  enum class Space { kRegisters, kMemory };

  // Writes the payload, or reads `count` words if it is empty.
  Words request(Space space, std::uint32_t address, std::size_t count, std::span<const std::uint32_t> payload = {});
  std::optional<Words> await_answer(std::uint32_t header, std::size_t count, std::chrono::milliseconds patience);

  SerialPort port_;
  std::uint16_t number_ = 0;
};

}  // namespace twistor::board
