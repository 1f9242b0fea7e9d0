#include "programs/selftest/selftest.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "device/processor.hpp"
#include "driver/twistor_selftest.h"

namespace twistor::selftest {
namespace {

constexpr std::uint32_t kCyclesBetweenLooks = 500;

struct Context {
  Device* device;
  const RunOptions* options;
  twistor_selftest_report report{};
  bool is_interrupted = false;  // by the options, and not by the device
};

Device& device_of(void* context) { return *static_cast<Context*>(context)->device; }

void let_run(void* pointer) {
  Context& context = *static_cast<Context*>(pointer);
  const RunOptions& options = *context.options;
  context.device->advance(kCyclesBetweenLooks);
  context.is_interrupted = true;
  if (options.cycle_limit != 0 && context.report.cycles >= options.cycle_limit) {
    throw std::runtime_error("the cycle limit was reached");
  }
  if (options.progress) options.progress(context.report.cycles);
  context.is_interrupted = false;
}

}  // namespace

Verdict test_device(Device& device, const Program& program, std::uint32_t memory_bytes, const RunOptions& options) {
  const twistor_program image = to_driver(program);
  Verdict verdict;
  verdict.memory_bytes = std::max(memory_bytes, twistor_selftest_bytes(&image));
  Context context{&device, &options};
  const twistor_selftest_host host{
      {[](void* self, std::uint32_t offset) { return device_of(self).read_register(offset); },
       [](void* self, std::uint32_t offset, std::uint32_t value) { device_of(self).write_register(offset, value); },
       &context},
      device.allocate(verdict.memory_bytes),
      verdict.memory_bytes,
      [](void* self, std::uint32_t address, const void* from, std::uint32_t bytes) {
        device_of(self).write_memory(address, {static_cast<const std::uint8_t*>(from), bytes});
      },
      [](void* self, std::uint32_t address, void* to, std::uint32_t bytes) {
        device_of(self).read_memory(address, {static_cast<std::uint8_t*>(to), bytes});
      },
      let_run};
  try {
    if (!twistor_selftest(&host, &image, &context.report)) {
      std::array<char, TWISTOR_SELFTEST_TEXT_BYTES> text{};
      twistor_selftest_text(&context.report, text.data());
      verdict.failure = text.data();
    }
  } catch (const std::runtime_error& error) {
    if (context.is_interrupted) throw;
    verdict.failure = fmt::format("{}: {}", twistor_part_name(context.report.part), error.what());
  }
  verdict.cycles = context.report.cycles;
  return verdict;
}

}  // namespace twistor::selftest
