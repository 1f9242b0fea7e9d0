#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "device/processor.hpp"

namespace twistor::test {

using Halves = std::vector<std::uint16_t>;
using Values = std::vector<std::uint32_t>;

// A device with a window of kWindowBytes, for programs given as text. They may use the macros of bench.cpp.
class Bench {
 public:
  static constexpr std::uint32_t kWindowBytes = 1 << 20;
  static constexpr std::uint32_t kOutput = 0x40000;  // where `write_lines` writes

  explicit Bench(std::unique_ptr<Device> device);

  Device& device() { return *device_; }
  Processor& processor() { return processor_; }
  [[nodiscard]] const Program& program() const { return program_; }
  [[nodiscard]] std::size_t side() const { return static_cast<std::size_t>(program_.geometry.side); }
  [[nodiscard]] std::size_t pes() const { return side() * side(); }

  // A `halt` follows the text.
  void load(const std::string& text);
  void load(const Program& program);
  RunStats run();
  RunStats run(const std::string& text);
  // Runs the text, and returns what it passed to `report`.
  Values reports(const std::string& text);
  // Runs the loaded program, and returns "CAUSE at PC", or "none".
  std::string fault();

  void write(std::uint32_t offset, const Halves& halves);
  Halves read(std::uint32_t offset, std::size_t count);

 private:
  std::unique_ptr<Device> device_;
  Processor processor_;
  Program program_;
};

// The model at every side, then the RTL.
void on_each_engine(const std::function<void(Bench&)>& test);

// Values without a pattern, all different for counts up to 65536.
Halves scrambled(std::size_t count, std::uint32_t seed = 0);

}  // namespace twistor::test
