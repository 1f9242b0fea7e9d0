#include "board/network_device.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>
#include <thread>
#include <utility>

#include "isa/host_registers.hpp"

namespace twistor::board {
namespace {

using Operation = NetworkLink::Operation;

constexpr std::uint32_t kBeatBytes = 16;
constexpr std::uint32_t kFastestMegahertz = 150;  // so that a wait is never too long

// Requests for the whole beats that hold these bytes. Their strobes leave out the rest of the first and the last.
std::vector<NetworkLink::Request> memory_requests(Operation operation, std::uint32_t address, std::size_t bytes) {
  constexpr std::uint32_t kAll = 0xffff;
  std::vector<NetworkLink::Request> requests;
  const std::uint64_t end = address + bytes;
  for (std::uint64_t from = address; from < end;) {
    const std::uint64_t start = from - from % kBeatBytes;
    const std::uint64_t to = std::min(end, start + 4 * NetworkLink::kMostWords);
    const auto beats = static_cast<std::uint32_t>((to - start + kBeatBytes - 1) / kBeatBytes);
    const std::uint32_t strobes = (kAll << (from - start) & kAll) | kAll >> (start + beats * kBeatBytes - to) << 16;
    requests.push_back({operation, beats * kBeatBytes / 4, static_cast<std::uint32_t>(start), strobes});
    from = to;
  }
  return requests;
}

}  // namespace

NetworkDevice::NetworkDevice(const std::string& peer) : link_(peer) {
  constexpr int kLooks = 50;
  for (int look = 0; (read_register(kRegStatus) & kStatusBusy) != 0; ++look) {
    if (look == kLooks) throw std::runtime_error("the core does not stop after an abort");
    write_register(kRegCommand, kCommandAbort);
  }
}

void NetworkDevice::flush() { link_.write(std::exchange(waiting_, {})); }

std::uint32_t NetworkDevice::read_register(std::uint32_t address) {
  if (address == kRegStatus && idle_status_) return *idle_status_;
  if (counters_.empty() || address != counters_address_) {
    flush();
    const std::size_t count = address == kRegCounters ? kCounters.size() : address == kRegStageCycles ? kStages : 1;
    counters_ = link_.read({{{Operation::kReadRegisters, static_cast<std::uint32_t>(count), address}}});
  }
  const std::uint32_t value = counters_.front();
  counters_.erase(counters_.begin());
  counters_address_ = address + 4;
  if (address == kRegStatus && (value & kStatusBusy) == 0) idle_status_ = value;
  return value;
}

void NetworkDevice::write_register(std::uint32_t address, std::uint32_t value) {
  if (waiting_.empty() || waiting_.back().count == NetworkLink::kMostWords) {
    waiting_.push_back({Operation::kWriteRegisters});
  }
  waiting_.back().data.insert(waiting_.back().data.end(), {address, value});
  waiting_.back().count += 2;
  counters_.clear();
  if (address == kRegCommand) {
    idle_status_.reset();
    flush();
  }
}

std::uint32_t NetworkDevice::allocate(std::uint32_t bytes) {
  if (bytes > link_.memory_bytes()) {
    throw std::runtime_error(
        fmt::format("the work needs {} MiB, and the board has {}", (bytes >> 20) + 1, link_.memory_bytes() >> 20));
  }
  return 0;
}

void NetworkDevice::read_memory(std::uint32_t bus_address, std::span<std::uint8_t> bytes) {
  flush();
  if (bytes.empty()) return;
  const NetworkLink::Words words = link_.read(memory_requests(Operation::kReadMemory, bus_address, bytes.size()));
  std::memcpy(bytes.data(), std::as_bytes(std::span(words)).data() + bus_address % kBeatBytes, bytes.size());
}

void NetworkDevice::write_memory(std::uint32_t bus_address, std::span<const std::uint8_t> bytes) {
  flush();
  std::vector<NetworkLink::Request> requests = memory_requests(Operation::kWriteMemory, bus_address, bytes.size());
  std::size_t skipped = bus_address % kBeatBytes;
  for (NetworkLink::Request& request : requests) {
    request.data.resize(request.count);
    const auto room = std::as_writable_bytes(std::span(request.data)).subspan(std::exchange(skipped, 0));
    const std::size_t taken = std::min(room.size(), bytes.size());
    std::memcpy(room.data(), bytes.data(), taken);
    bytes = bytes.subspan(taken);
  }
  link_.write(requests);
}

void NetworkDevice::advance(std::uint32_t cycles) {
  flush();
  counters_.clear();
  std::this_thread::sleep_for(std::chrono::microseconds(cycles / kFastestMegahertz));
}

}  // namespace twistor::board
