#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <optional>
#include <stdexcept>
#include <string>
#include <vector>

#include "iss/iss_device.hpp"

namespace twistor {

// An undefined value has reached what the message names.
class UndefinedValue : public std::runtime_error {
 public:
  struct Output {
    bool in_data_memory = false;
    std::uint32_t address = 0;  // of a byte; in external memory, from the window's start
  };

  UndefinedValue(const std::string& reached, std::uint32_t pc) : std::runtime_error(reached), pc_(pc) {}
  UndefinedValue(const std::string& reached, Output output) : std::runtime_error(reached), output_(output) {}

  // The word that was about to use it, unless it is an output that the host was about to read.
  [[nodiscard]] std::uint32_t pc() const { return pc_; }
  [[nodiscard]] const std::optional<Output>& output() const { return output_; }

 private:
  std::uint32_t pc_ = 0;
  std::optional<Output> output_;
};

// The model, knowing which values are undefined. It throws UndefinedValue once one of them reaches a branch, an
// address, or the host.
//
// Three models run in step. Their undefined state starts as garbage, as the same with every bit inverted, and as zeros.
// A value is undefined if they disagree on it. So garbage that is masked, multiplied by zero, shifted out or subtracted
// again raises no alarm, and the check has no arithmetic of its own to keep in line with the instructions.
class CheckedDevice final : public Device {
 public:
  // Both may look at the device, and may throw. A word that faults has no `after`.
  struct Observer {
    std::function<void(std::uint32_t pc)> before;
    std::function<void(std::uint32_t pc, const iss::DecodedWord& word)> after;
  };

  // Only the first `undefined_parts` of iss::part count as undefined; the rest are zeros.
  explicit CheckedDevice(const Geometry& geometry, std::size_t undefined_parts = SIZE_MAX);

  std::uint32_t read_register(std::uint32_t address) override;
  void write_register(std::uint32_t address, std::uint32_t value) override;
  std::uint32_t allocate(std::uint32_t bytes) override;
  void read_memory(std::uint32_t bus_address, std::span<std::uint8_t> bytes) override;
  void write_memory(std::uint32_t bus_address, std::span<const std::uint8_t> bytes) override;
  void advance(std::uint32_t cycles) override;
  [[nodiscard]] bool cycles_are_estimated() const override { return true; }

  void observe(Observer observer) { observers_.push_back(std::move(observer)); }

  // For what all agree on: the path taken, and its cycles.
  [[nodiscard]] const IssDevice& model() const { return models_.front(); }

  // What read(model) gives, unless that is undefined.
  template <typename Read>
  [[nodiscard]] auto defined(Read read) const {
    const auto value = read(models_[0]);
    return value == read(models_[1]) && value == read(models_[2]) ? std::optional(value) : std::nullopt;
  }

 private:
  void step();
  void check_scalar(const iss::ScalarPart& scalar) const;
  void check_transfer(const iss::ScalarPart& scalar) const;
  void check_bases(const iss::ArrayPart& op) const;
  void check_indexed_store(std::uint32_t pc) const;
  void require_register(int number, const char* use) const;

  std::array<IssDevice, 3> models_;
  std::vector<Observer> observers_;
};

}  // namespace twistor
