#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "iss/garbage.hpp"

namespace twistor::iss {

// The memory behind the bus master. A page costs nothing until it is touched, and then starts as garbage.
class ExternalMemory {
 public:
  // Not 0, so that a forgotten window base shows.
  static constexpr std::uint32_t kBase = 0x4000'0000;
  static constexpr std::uint32_t kMaxBytes = 0x8000'0000;

  explicit ExternalMemory(const Garbage& garbage) : garbage_(garbage) {}

  // Makes at least this many bytes exist from kBase on.
  void grow(std::uint32_t bytes);
  [[nodiscard]] bool contains(std::uint64_t address, std::uint64_t bytes) const;

  // Both throw for a range that does not exist.
  void read(std::uint32_t address, std::span<std::uint8_t> bytes);
  void write(std::uint32_t address, std::span<const std::uint8_t> bytes);

 private:
  static constexpr std::size_t kPageBytes = std::size_t{1} << 16;
  using Page = std::array<std::uint8_t, kPageBytes>;

  // Calls visit(first byte, size, bytes before it) for the range's part in each page.
  void for_each_piece(std::uint32_t address, std::size_t bytes, auto visit);

  Garbage garbage_;
  std::vector<std::unique_ptr<Page>> pages_;
};

}  // namespace twistor::iss
