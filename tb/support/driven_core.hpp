#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "device/processor.hpp"
#include "isa/host_registers.hpp"

namespace twistor::test {

// A device and a window, used through the C driver alone.
class DrivenCore {
 public:
  DrivenCore(Device& device, std::uint32_t window_bytes);

  [[nodiscard]] const twistor_core* core() const { return &core_; }
  void set_window(std::uint32_t bytes) const;
  void write_memory(std::uint32_t offset, const std::vector<std::uint8_t>& bytes) const;
  void load(const Program& program, std::uint32_t text_address) const;

  // These return "CAUSE at PC", or "none".
  [[nodiscard]] std::string run(std::uint32_t cycle_limit = 1'000'000) const;
  [[nodiscard]] std::string finish() const;

  [[nodiscard]] std::uint32_t counter(Counter counter) const;
  [[nodiscard]] std::uint32_t data(std::uint32_t address) const;

 private:
  Device* device_;
  twistor_core core_{};
  std::uint32_t base_;
};

}  // namespace twistor::test
