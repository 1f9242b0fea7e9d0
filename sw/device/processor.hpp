#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "device/device.hpp"
#include "driver/twistor.h"
#include "isa/geometry.hpp"
#include "isa/program.hpp"

namespace twistor {

struct RunOptions {
  std::uint32_t cycle_limit = 0;                       // 0 for none
  std::function<void(std::uint64_t cycles)> progress;  // called now and then; if it throws, the run is aborted
};

// What the host does between its looks at a run, and at least once. If it throws, the run is aborted.
using Meanwhile = std::function<void()>;

struct RunStats {
  using Counts = std::vector<std::pair<std::string, std::uint64_t>>;

  std::uint64_t cycles = 0;
  bool estimated = false;
  Counts counters;  // in the order of docs/integrate/host-interface.md
  Counts stages;    // cycles, by stage number

  // Adds another run. Stages of one name count together.
  RunStats& operator+=(const RunStats& other);
};

// A run that ended with a fault. The message names the cause and the source line.
class FaultError : public WordError {
 public:
  using WordError::WordError;
};

// Runs programs on any Device, through the C driver. Every failure throws std::runtime_error.
class Processor {
 public:
  explicit Processor(Device& device);

  [[nodiscard]] Geometry geometry() const;
  [[nodiscard]] const twistor_core& core() const { return core_; }  // for a program's own part of the driver

  // Refuses a program that the core cannot run. One that is longer than control memory needs its window_text() at
  // this offset.
  void load(const Program& program, std::uint32_t text_address = 0);
  [[nodiscard]] const Program& program() const { return program_; }

  // Makes the window at least this large for the host, which it may do while the core works. Offsets count from its
  // start.
  void provide(std::uint32_t bytes);
  // Makes it just this large, for the core too.
  void allocate(std::uint32_t bytes);
  void write_memory(std::uint32_t offset, std::span<const std::uint8_t> bytes);
  void read_memory(std::uint32_t offset, std::span<std::uint8_t> bytes);

  // The 32-bit words of data memory, by address. Reading several at once saves round trips.
  void write_data(std::uint32_t address, std::uint32_t value);
  std::map<std::uint32_t, std::uint32_t> read_data(const std::vector<std::uint32_t>& addresses);

  // Throws FaultError if the run ends with a fault. Naming the addresses for the next read_data() saves a round trip.
  RunStats run(const RunOptions& options = {}, const Meanwhile& meanwhile = {},
               const std::vector<std::uint32_t>& results = {});

 private:
  [[nodiscard]] std::uint32_t bus_address(std::uint32_t offset, std::size_t bytes) const;
  [[noreturn]] void throw_fault(const twistor_fault& fault) const;
  void advance();
  void abort();

  Device* device_;
  twistor_core core_{};
  Program program_;
  std::uint32_t window_base_ = 0;
  std::uint32_t window_bytes_ = 0;
};

// Empty if the program fits control memory.
std::vector<std::uint8_t> window_text(const Program& program);

// "file:line" of the word at this byte address, or the address itself if the program has no line for it.
std::string source_position(const Program& program, std::uint32_t pc);

// A device's registers as the C driver takes them.
inline twistor_bus bus_of(Device& device) {
  return {[](void* context, std::uint32_t offset) { return static_cast<Device*>(context)->read_register(offset); },
          [](void* context, std::uint32_t offset, std::uint32_t value) {
            static_cast<Device*>(context)->write_register(offset, value);
          },
          &device};
}

// A program as the C driver takes it. It points into the original.
inline twistor_program to_driver(const Program& program) {
  const auto size = [](auto value) { return static_cast<std::uint32_t>(value); };
  const auto [side, local, control, data, table] = program.geometry;
  return {{size(side), size(local), size(control), size(data), size(table)},
          reinterpret_cast<const std::uint32_t*>(program.text.data()),
          size(program.text.size()),
          program.data.data(),
          size(program.data.size())};
}

}  // namespace twistor
