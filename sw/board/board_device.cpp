#include "board/board_device.hpp"

#include <fmt/format.h>

#include <utility>

#include "isa/host_registers.hpp"

namespace twistor::board {

BoardDevice::BoardDevice(std::unique_ptr<Link> link) : link_(std::move(link)) {
  constexpr int kLooks = 50;
  // A read goes first, since the serial link takes a write with the last request's number for a repeat.
  for (int look = 0; (read_register(kRegStatus) & kStatusBusy) != 0; ++look) {
    if (look == kLooks) throw std::runtime_error("the core does not stop after an abort");
    write_register(kRegCommand, kCommandAbort);
  }
}

void BoardDevice::flush() {
  if (!waiting_.empty()) link_->write_registers(std::exchange(waiting_, {}));
}

void BoardDevice::expect_reads(std::span<const RegisterRange> ranges) {
  flush();
  fetched_.clear();
  const Link::Words values = link_->read_registers(ranges);
  auto value = values.begin();
  for (const RegisterRange& range : ranges) {
    for (std::uint32_t n = 0; n < range.count; ++n) fetched_[range.first + 4 * n] = *value++;
  }
}

std::uint32_t BoardDevice::read_register(std::uint32_t address) {
  if (address == kRegStatus && idle_status_) return *idle_status_;
  if (!fetched_.contains(address)) expect_reads({{{address, 1}}});
  const std::uint32_t value = fetched_.extract(address).mapped();
  if (address == kRegStatus && (value & kStatusBusy) == 0) idle_status_ = value;
  return value;
}

void BoardDevice::write_register(std::uint32_t address, std::uint32_t value) {
  waiting_.push_back({address, value});
  fetched_.clear();
  if (address == kRegCommand) idle_status_.reset();
}

std::uint32_t BoardDevice::allocate(std::uint32_t bytes) {
  if (bytes > link_->memory_bytes()) {
    throw OutOfMemory(
        fmt::format("the work needs {} MiB, and the board has {}", (bytes >> 20) + 1, link_->memory_bytes() >> 20));
  }
  return 0;
}

void BoardDevice::read_memory(std::uint32_t bus_address, std::span<std::uint8_t> bytes) {
  flush();
  link_->read_memory(bus_address, bytes);
}

void BoardDevice::write_memory(std::uint32_t bus_address, std::span<const std::uint8_t> bytes) {
  flush();
  link_->write_memory(bus_address, bytes);
}

// The core runs by itself, and the next look's round trip is pause enough.
void BoardDevice::advance(std::uint32_t /*cycles*/) {
  flush();
  fetched_.clear();
}

}  // namespace twistor::board
