#pragma once

#include <bit>
#include <cstdint>
#include <span>
#include <stdexcept>
#include <vector>

#include "device/processor.hpp"

namespace twistor {

static_assert(std::endian::native == std::endian::little, "records cross to the device as they lie in memory");

// Gives a program's buffers their places in the window, one after another.
class WindowPlan {
 public:
  std::uint32_t take(std::uint64_t bytes) {
    constexpr std::uint64_t kBeatBytes = 8;
    constexpr std::uint64_t kMostBytes = std::uint64_t{1} << 31;
    const std::uint32_t start = bytes_;
    const std::uint64_t end = start + (bytes + kBeatBytes - 1) / kBeatBytes * kBeatBytes;
    if (end > kMostBytes) throw std::runtime_error("the work needs more than 2 GiB of the device's memory");
    bytes_ = static_cast<std::uint32_t>(end);
    return start;
  }

  [[nodiscard]] std::uint32_t bytes() const { return bytes_; }

 private:
  std::uint32_t bytes_ = 0;
};

template <typename Record>
void write_records(Processor& processor, std::uint32_t address, const std::vector<Record>& records) {
  const auto* bytes = reinterpret_cast<const std::uint8_t*>(records.data());
  processor.write_memory(address, {bytes, sizeof(Record) * records.size()});
}

template <typename Record>
std::vector<Record> read_records(Processor& processor, std::uint32_t address, std::size_t count) {
  std::vector<Record> records(count);
  auto* bytes = reinterpret_cast<std::uint8_t*>(records.data());
  processor.read_memory(address, {bytes, sizeof(Record) * count});
  return records;
}

}  // namespace twistor
