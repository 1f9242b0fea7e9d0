#pragma once

#include "board/link.hpp"
#include "device/device.hpp"

namespace twistor::board {

// A core on a board, behind the serial link. Writes to neighbouring registers travel together, so a refused one may
// be reported by a later call.
class BoardDevice final : public Device {
 public:
  // Ends a run that an earlier host has left behind.
  explicit BoardDevice(const std::filesystem::path& port);

  std::uint32_t read_register(std::uint32_t address) override;
  void write_register(std::uint32_t address, std::uint32_t value) override;
  std::uint32_t allocate(std::uint32_t bytes) override;
  void read_memory(std::uint32_t bus_address, std::span<std::uint8_t> bytes) override;
  void write_memory(std::uint32_t bus_address, std::span<const std::uint8_t> bytes) override;
  void advance(std::uint32_t cycles) override;
  [[nodiscard]] bool cycles_are_estimated() const override { return false; }

 private:
  void flush();

  Link link_;
  Link::Words waiting_;
  std::uint32_t first_address_ = 0;
  std::uint32_t next_address_ = 0;
};

}  // namespace twistor::board
