#include "support/driven_core.hpp"

#include <fmt/format.h>

#include <stdexcept>

#include "device/processor.hpp"

namespace twistor::test {
namespace {

void expect_success(twistor_error error) {
  if (error != TWISTOR_OK) throw std::runtime_error(twistor_error_text(error));
}

}  // namespace

DrivenCore::DrivenCore(Device& device, std::uint32_t window_bytes)
    : device_(&device), base_(device.allocate(window_bytes)) {
  expect_success(twistor_probe(&core_, bus_of(device)));
  set_window(window_bytes);
}

void DrivenCore::set_window(std::uint32_t bytes) const { expect_success(twistor_set_window(&core_, base_, bytes)); }

void DrivenCore::write_memory(std::uint32_t offset, const std::vector<std::uint8_t>& bytes) const {
  if (!bytes.empty()) device_->write_memory(base_ + offset, bytes);
}

void DrivenCore::load(const Program& program, std::uint32_t text_address) const {
  write_memory(text_address, window_text(program));
  const twistor_program image = to_driver(program);
  expect_success(twistor_load_at(&core_, &image, text_address));
}

std::string DrivenCore::run(std::uint32_t cycle_limit) const {
  expect_success(twistor_start(&core_, cycle_limit));
  return finish();
}

std::string DrivenCore::finish() const {
  do {
    device_->advance(10'000);
  } while (!twistor_poll(&core_));
  const auto [cause, pc] = twistor_read_fault(&core_);
  return cause == TWISTOR_FAULT_NONE ? "none" : fmt::format("{} at {}", kFaults.at(cause).name, pc);
}

std::uint32_t DrivenCore::counter(Counter counter) const {
  std::uint32_t value = 0;
  expect_success(twistor_read_counter(&core_, static_cast<std::uint32_t>(counter), &value));
  return value;
}

std::uint32_t DrivenCore::data(std::uint32_t address) const {
  std::uint32_t value = 0;
  expect_success(twistor_read_data(&core_, address, &value));
  return value;
}

}  // namespace twistor::test
