#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "device/processor.hpp"
#include "isa/host_registers.hpp"
#include "rtl_core.hpp"

namespace twistor::test {

// The RTL core with random initial state, a window of kWindowBytes, and a program.
struct Bench {
  static constexpr std::uint32_t kWindowBytes = 0x4000;
  static constexpr std::uint32_t kCycleLimit = 20'000;

  explicit Bench(const AxiMemoryOptions& memory = {});

  void load(std::string_view source);
  // Throws FaultError.
  RunStats run(std::string_view source);

  void start() { core.write_register(kRegCommand, kCommandStart); }
  // Waits for the end of a run, and checks that the core has left the bus.
  Fault finish();
  [[nodiscard]] std::uint32_t address_of(const std::string& label) const { return program.text_labels.at(label); }

  RtlCore core;
  Processor processor;
  Program program;
};

Program assemble(std::string_view source);

}  // namespace twistor::test
