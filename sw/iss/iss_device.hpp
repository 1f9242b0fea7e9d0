#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>

#include "device/device.hpp"
#include "isa/geometry.hpp"
#include "iss/control_memory.hpp"
#include "iss/memories.hpp"
#include "iss/profile.hpp"
#include "iss/run.hpp"

namespace twistor {

// The instruction-set model. Its results are the RTL's; its cycles are an estimate for the benchmark memory.
// Undefined state starts as garbage made from `seed`, or as zeros for seed 0.
// A race with a transfer makes advance() throw WordError.
class IssDevice final : public Device {
 public:
  // Called after each word that did not fault. It may look at the device, and may throw.
  using Observer = std::function<void(std::uint32_t pc, const iss::DecodedWord& word)>;

  explicit IssDevice(const Geometry& geometry = {}, std::uint64_t seed = 1) : IssDevice(geometry, iss::Garbage{seed}) {}
  IssDevice(const Geometry& geometry, const iss::Garbage& garbage);

  std::uint32_t read_register(std::uint32_t address) override;
  void write_register(std::uint32_t address, std::uint32_t value) override;
  std::uint32_t allocate(std::uint32_t bytes) override;
  void read_memory(std::uint32_t bus_address, std::span<std::uint8_t> bytes) override;
  void write_memory(std::uint32_t bus_address, std::span<const std::uint8_t> bytes) override;
  void advance(std::uint32_t cycles) override;
  [[nodiscard]] bool cycles_are_estimated() const override { return true; }

  void observe(Observer observer) { observer_ = std::move(observer); }
  // Executes one word of a busy core.
  void step() { execute_until(0); }
  [[nodiscard]] bool is_busy() const { return run_ && !run_->has_ended(); }

  [[nodiscard]] const Geometry& geometry() const { return geometry_; }
  [[nodiscard]] const iss::Memories& memories() const { return memories_; }

  // These show the present or last run, and throw before the first.
  [[nodiscard]] const iss::Run& run() const;
  [[nodiscard]] std::uint32_t scalar_register(int number) const;
  // Each word's share of the counters, for iss::format_profile().
  [[nodiscard]] std::span<const iss::Counts> profile() const { return run().timing().profile(); }

 private:
  [[nodiscard]] std::optional<std::uint32_t> read_setting(std::uint32_t address) const;
  void execute_until(std::uint64_t cycle);
  void command(std::uint32_t bits);
  void write_while_idle(std::uint32_t address, std::uint32_t value);
  void write_control(std::uint32_t address, std::uint32_t value);
  void require_idle(std::uint32_t address) const;

  Geometry geometry_;
  iss::Garbage garbage_;
  iss::Memories memories_;
  iss::ControlMemory text_;
  Word incoming_word_{};
  std::unique_ptr<iss::Run> run_;
  bool done_is_cleared_ = false;
  std::uint32_t irq_enable_ = 0;
  std::uint32_t watchdog_ = 0;
  Observer observer_;
};

}  // namespace twistor
