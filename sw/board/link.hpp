#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "device/device.hpp"

namespace twistor::board {

// The way to a board's registers and memory. A call returns when the board has done it, once. It throws
// std::runtime_error if the board stays silent or refuses.
class Link {
 public:
  using Words = std::vector<std::uint32_t>;
  static constexpr std::uint32_t kMostWords = 256;  // of data in one request

  struct RegisterWrite {
    std::uint32_t address;
    std::uint32_t value;
  };

  Link() = default;
  Link(const Link&) = delete;
  Link& operator=(const Link&) = delete;
  virtual ~Link() = default;

  [[nodiscard]] virtual std::uint32_t memory_bytes() const = 0;
  // Whether the memory is worth using while the core works.
  [[nodiscard]] virtual bool overlaps() const = 0;

  // Returns the values joined. Each range has at most kMostWords, and the board may read the ranges in any order.
  virtual Words read_registers(std::span<const RegisterRange> ranges) = 0;
  virtual void write_registers(std::span<const RegisterWrite> writes) = 0;
  virtual void read_memory(std::uint32_t address, std::span<std::uint8_t> bytes) = 0;
  virtual void write_memory(std::uint32_t address, std::span<const std::uint8_t> bytes) = 0;
};

}  // namespace twistor::board
