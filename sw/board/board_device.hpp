#pragma once

#include <map>
#include <memory>
#include <optional>

#include "board/link.hpp"
#include "device/device.hpp"

namespace twistor::board {

// A core on a board. Writes to registers travel together, before the next access of another kind or advance(), so
// that call reports a refused one.
class BoardDevice final : public Device {
 public:
  // Ends a run that an earlier host has left behind.
  explicit BoardDevice(std::unique_ptr<Link> link);

  std::uint32_t read_register(std::uint32_t address) override;
  void write_register(std::uint32_t address, std::uint32_t value) override;
  void expect_reads(std::span<const RegisterRange> ranges) override;
  std::uint32_t allocate(std::uint32_t bytes) override;
  [[nodiscard]] bool runs_by_itself() const override { return true; }
  [[nodiscard]] bool overlaps_memory() const override { return link_->overlaps(); }
  void read_memory(std::uint32_t bus_address, std::span<std::uint8_t> bytes) override;
  void write_memory(std::uint32_t bus_address, std::span<const std::uint8_t> bytes) override;
  void advance(std::uint32_t cycles) override;
  [[nodiscard]] bool cycles_are_estimated() const override { return false; }

 private:
  void flush();

  std::unique_ptr<Link> link_;
  std::vector<Link::RegisterWrite> waiting_;
  std::map<std::uint32_t, std::uint32_t> fetched_;  // by address; each value serves one read
  // The driver looks at the status before each word of data memory. An idle core keeps it until the next command.
  std::optional<std::uint32_t> idle_status_;
};

}  // namespace twistor::board
