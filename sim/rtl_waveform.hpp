#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <memory>
#include <span>

#include "axi_memory.hpp"
#include "isa/program.hpp"
#include "rtl_device.hpp"

class VerilatedFstC;
class Vtw_core;

namespace twistor {

// Writes the window that TraceOptions asks for, with each instruction as text.
class Waveform {
 public:
  // Throws std::runtime_error if the file cannot be written.
  Waveform(Vtw_core& core, TraceOptions options);
  Waveform(const Waveform&) = delete;
  Waveform(Waveform&&) = delete;
  Waveform& operator=(const Waveform&) = delete;
  Waveform& operator=(Waveform&&) = delete;
  // Warns on standard error if the window never opened.
  ~Waveform();

  // Every accepted write of the host, from which the program is known. A long one is in the memory.
  void note_write(std::uint32_t address, std::uint32_t value, const AxiMemory& memory);
  void before_edge();
  void after_edge();

 private:
  enum class State : std::uint8_t { kWaiting, kOpen, kClosed };

  [[nodiscard]] bool window_begins() const;
  void read_text(const AxiMemory& memory);

  TraceOptions options_;
  std::unique_ptr<VerilatedFstC> file_;
  State state_ = State::kWaiting;
  std::uint64_t time_ = 0;
  std::uint64_t cycles_written_ = 0;
  std::map<std::uint32_t, Word> program_;  // by address
  std::map<std::uint32_t, std::uint32_t> registers_;
  std::deque<std::uint32_t> array_queue_;  // addresses of the instructions that have yet to issue

  // See tw_monitor.sv.
  const std::uint8_t* counting_;
  const std::uint32_t* cycle_;
  const std::uint8_t* stage_;
  const std::uint32_t* address_;
  const std::uint8_t* retired_;
  const std::uint8_t* queued_;
  const std::uint8_t* issued_;
  std::span<std::uint32_t> cu_text_;
  std::span<std::uint32_t> array_text_;
};

}  // namespace twistor
