#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <span>

#include "axi_checker.hpp"
#include "axi_memory.hpp"
#include "device/device.hpp"
#include "rtl_device.hpp"

class VerilatedContext;
class Vtw_core;

namespace twistor {

class Waveform;

// The Verilated core with a memory and a protocol checker on its master port, and a host on its AXI4-Lite port.
// Beyond what a Device offers, tests may step it, reset it and watch it.
class RtlCore final : public Device {
 public:
  static constexpr std::uint32_t kMemoryBase = 0x00100000;  // what allocate() returns

  explicit RtlCore(const RtlOptions& options = {});
  RtlCore(const RtlCore&) = delete;
  RtlCore(RtlCore&&) = delete;
  RtlCore& operator=(const RtlCore&) = delete;
  RtlCore& operator=(RtlCore&&) = delete;
  ~RtlCore() override;

  std::uint32_t read_register(std::uint32_t address) override;
  void write_register(std::uint32_t address, std::uint32_t value) override;
  std::uint32_t allocate(std::uint32_t bytes) override;
  void read_memory(std::uint32_t bus_address, std::span<std::uint8_t> bytes) override;
  void write_memory(std::uint32_t bus_address, std::span<const std::uint8_t> bytes) override;
  void advance(std::uint32_t cycles) override;
  [[nodiscard]] bool cycles_are_estimated() const override { return false; }

  void tick(std::uint32_t cycles = 1);
  // Resets the core and its bus. The memories keep their contents.
  void reset();
  // `observer` is called after each rising edge. With probe() of rtl_probe.hpp, it can look inside.
  void observe(std::function<void()> observer);

  [[nodiscard]] bool bus_is_quiet() const { return checker_.quiet(); }
  [[nodiscard]] const AxiMemory& memory() const { return memory_; }
  [[nodiscard]] Vtw_core& pins() { return *core_; }
  [[nodiscard]] const VerilatedContext& context() const { return *context_; }

 private:
  void clock();
  void tick_until(const std::uint8_t& signal);
  void check_allocated(std::uint32_t bus_address, std::size_t bytes) const;

  std::uint32_t seed_;
  std::unique_ptr<VerilatedContext> context_;
  std::unique_ptr<Vtw_core> core_;
  std::unique_ptr<Waveform> waveform_;
  AxiMemory memory_;
  AxiChecker checker_;
  std::function<void()> observer_;
  std::uint32_t allocated_ = 0;
};

}  // namespace twistor
