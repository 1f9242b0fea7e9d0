#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <stdexcept>
#include <string>

namespace twistor {

// Something wrong with the word at `pc`. If a simulated device finds it, Processor adds the source lines: that of `pc`
// before the message, and that of `other_pc` after it.
class WordError : public std::runtime_error {
 public:
  WordError(const std::string& message, std::uint32_t pc, std::optional<std::uint32_t> other_pc = {})
      : std::runtime_error(message), pc_(pc), other_pc_(other_pc) {}

  [[nodiscard]] std::uint32_t pc() const { return pc_; }
  [[nodiscard]] std::optional<std::uint32_t> other_pc() const { return other_pc_; }

 private:
  std::uint32_t pc_;
  std::optional<std::uint32_t> other_pc_;
};

class OutOfMemory : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

struct RegisterRange {
  std::uint32_t first;  // its address
  std::uint32_t count;  // 1 to 256
};

// A core as its host sees it: the registers of docs/integrate/host-interface.md and the memory behind its bus master.
// A refused access throws std::runtime_error.
class Device {
 public:
  Device() = default;
  Device(const Device&) = delete;
  Device& operator=(const Device&) = delete;
  virtual ~Device() = default;

  virtual std::uint32_t read_register(std::uint32_t address) = 0;
  virtual void write_register(std::uint32_t address, std::uint32_t value) = 0;
  // The next reads are of these registers, so a device behind a link fetches them now, in one round trip. It may fetch
  // the ranges in any order.
  virtual void expect_reads(std::span<const RegisterRange> /*ranges*/) {}
  // These are read once the run has ended. A device behind a link waits a little for that, and has them sent at once.
  virtual void await_end(std::span<const RegisterRange> /*ranges*/) {}

  // Provides at least this much external memory, and returns its bus address. What was provided before keeps its place
  // and content, and the rest is undefined.
  virtual std::uint32_t allocate(std::uint32_t bytes) = 0;
  virtual void read_memory(std::uint32_t bus_address, std::span<std::uint8_t> bytes) = 0;
  virtual void write_memory(std::uint32_t bus_address, std::span<const std::uint8_t> bytes) = 0;

  // Lets a busy core run for about this many cycles, or until it is done. A real one needs no telling.
  virtual void advance(std::uint32_t cycles) = 0;

  [[nodiscard]] virtual bool runs_by_itself() const { return false; }
  // Whether the host gains time by using the memory while the core works.
  [[nodiscard]] virtual bool overlaps_memory() const { return false; }
  [[nodiscard]] virtual bool cycles_are_estimated() const = 0;
};

}  // namespace twistor
