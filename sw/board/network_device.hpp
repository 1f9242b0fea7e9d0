#pragma once

#include <optional>
#include <string>

#include "board/network_link.hpp"
#include "device/device.hpp"

namespace twistor::board {

// A core on a board, behind the UDP link. Writes to registers travel together, so a refused one may be reported by a
// later call. Memory can be written and read while the core works.
class NetworkDevice final : public Device {
 public:
  // `peer` is HOST or HOST:PORT. Ends a run that an earlier host has left behind.
  explicit NetworkDevice(const std::string& peer);

  std::uint32_t read_register(std::uint32_t address) override;
  void write_register(std::uint32_t address, std::uint32_t value) override;
  std::uint32_t allocate(std::uint32_t bytes) override;
  void read_memory(std::uint32_t bus_address, std::span<std::uint8_t> bytes) override;
  void write_memory(std::uint32_t bus_address, std::span<const std::uint8_t> bytes) override;
  void advance(std::uint32_t cycles) override;
  [[nodiscard]] bool cycles_are_estimated() const override { return false; }

 private:
  void flush();

  NetworkLink link_;
  std::vector<NetworkLink::Request> waiting_;
  // The driver looks at the status before each word that it writes. An idle core keeps it until the next command.
  std::optional<std::uint32_t> idle_status_;
  // The host reads the counters in order, so each bank of them is fetched whole at its first.
  NetworkLink::Words counters_;
  std::uint32_t counters_address_ = 0;
};

}  // namespace twistor::board
