#pragma once

#include <array>
#include <deque>
#include <optional>
#include <vector>

#include "iss/iss_device.hpp"
#include "rtl_core.hpp"

namespace twistor {

// The first thing that the RTL and the model do differently.
class Difference : public WordError {
 public:
  Difference(const std::string& what, std::uint32_t pc, std::uint64_t cycle);
};

// The RTL and the model as one device, which throws Difference from advance().
//
// It compares each word's address and scalar result, and for each array instruction what every PE writes and where,
// its accumulator, its flags and its routing register. After the run it compares the fault and both shared memories.
// Both start as zeros unless there is a seed; with one, the program must write all that it reads.
class LockStep final : public Device {
 public:
  LockStep(const Geometry& geometry, const RtlOptions& options);

  std::uint32_t read_register(std::uint32_t address) override { return rtl_.read_register(address); }
  void write_register(std::uint32_t address, std::uint32_t value) override;
  std::uint32_t allocate(std::uint32_t bytes) override;
  void read_memory(std::uint32_t bus_address, std::span<std::uint8_t> bytes) override;
  void write_memory(std::uint32_t bus_address, std::span<const std::uint8_t> bytes) override;
  void advance(std::uint32_t cycles) override;
  [[nodiscard]] bool cycles_are_estimated() const override { return false; }

  // For tests, which plant differences and count what has run.
  RtlCore& rtl() { return rtl_; }
  [[nodiscard]] const IssDevice& model() const { return model_; }

 private:
  struct Retirement {
    std::uint32_t pc;
    int number;  // of the register, or 0
    std::uint32_t value;
  };
  struct PeState {
    std::int64_t acc;
    std::uint16_t result;
    std::uint16_t address;
    std::uint16_t rr;
    bool writes;
    bool less;
    bool greater;
  };
  struct ArrayEffect {
    std::uint32_t pc;
    int d_reg;
    bool stores;
    bool looks_up;
    std::vector<PeState> pes;
  };
  struct PeSignals {
    const std::uint64_t* acc;
    const std::uint16_t* result;
    const std::uint16_t* address;
    const std::uint16_t* rr;
    const std::uint8_t* writes;
    const std::uint8_t* stores;
    const std::uint8_t* less;
    const std::uint8_t* greater;
  };

  void record(std::uint32_t pc, const iss::DecodedWord& word);
  template <typename Queue>
  auto next_of(Queue& queue);
  void compare_cycle();
  void compare_retirement();
  void compare_pe(std::size_t pe);
  void compare_ends();
  void expect(std::int64_t rtl, std::int64_t model, std::uint32_t pc, const char* what, std::int64_t number = -1,
              std::int64_t pe = -1) const;
  [[nodiscard]] const std::optional<ArrayEffect>& in_stage(std::size_t stage) const;

  Geometry geometry_;
  RtlCore rtl_;
  IssDevice model_;
  std::uint32_t model_base_ = 0;
  std::uint32_t window_bytes_ = 0;
  std::uint32_t data_bytes_ = 0;  // that the program has
  bool is_comparing_ = false;

  std::deque<Retirement> retirements_;
  std::deque<ArrayEffect> effects_;
  std::array<std::optional<ArrayEffect>, 16> issued_;  // by cycle
  std::size_t now_ = 0;
  std::size_t table_busy_until_ = 0;
  std::optional<Difference> difference_;

  std::vector<PeSignals> pes_;
  const std::uint32_t* cycle_;
  const std::uint32_t* address_;
  const std::uint8_t* retired_;
  const std::uint8_t* written_register_;
  const std::uint32_t* written_value_;
  const std::uint8_t* issues_;
};

}  // namespace twistor
