#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>

#include "axi_memory.hpp"
#include "device/device.hpp"

namespace twistor {

// One window of one run, as an FST waveform. It opens in the first cycle that meets every condition given.
struct TraceOptions {
  std::filesystem::path file;            // empty for no waveform
  std::uint64_t first_cycle = 0;         // counted from the start of a run
  std::optional<std::uint32_t> address;  // the CU has reached the word at this byte address
  std::optional<int> stage;              // the array has reached the stage with this number
  std::uint64_t cycles = 2000;
};

struct RtlOptions {
  AxiMemoryOptions memory;  // the benchmark memory
  // With 0, all state starts as zeros. Any other seed fills the core's registers and memories, and external memory,
  // with noise, and varies the stalls that memory.stall_percent asks for.
  std::uint32_t seed = 0;
  TraceOptions trace;
};

// The Verilated core, reached through its AXI ports only. A breach of the AXI protocol throws std::runtime_error.
// The waveform is complete when its window ends or the device is destroyed.
std::unique_ptr<Device> make_rtl_device(const RtlOptions& options = {});

}  // namespace twistor
