// How the RTL is simulated. The simulator itself is in sim/.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>

namespace twistor {

// The defaults are the benchmark memory: about what DDR3 gives on an ECP5 board.
struct AxiMemoryOptions {
  int latency = 30;          // cycles from a read's address to its first beat, and a write's last beat to its response
  int bursts_in_flight = 8;  // reads and writes together
  int cycles_per_beat = 1;   // reads and writes share the beats; 4 stands for a memory of 16 bits
  int stall_percent = 0;     // 0..99: how often each channel pauses, at random
  std::uint32_t seed = 1;
  std::uint32_t error_base = 0;  // beats that overlap this range are answered with SLVERR, and not written
  std::uint32_t error_bytes = 0;
};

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

}  // namespace twistor
