#include "support/driven_core.hpp"

#include <fmt/format.h>

#include <stdexcept>

namespace twistor::test {
namespace {

void expect_success(twistor_error error) {
  if (error != TWISTOR_OK) throw std::runtime_error(twistor_error_text(error));
}

}  // namespace

twistor_bus bus_to(Device& device) {
  return {[](void* context, std::uint32_t offset) { return static_cast<Device*>(context)->read_register(offset); },
          [](void* context, std::uint32_t offset, std::uint32_t value) {
            static_cast<Device*>(context)->write_register(offset, value);
          },
          &device};
}

DriverProgram::DriverProgram(const Program& program) : program_(&program) {
  for (const Word& word : program.text) parts_.insert(parts_.end(), word.begin(), word.end());
}

twistor_program DriverProgram::get() const {
  const auto size = [](auto value) { return static_cast<std::uint32_t>(value); };
  const auto [side, local, control, data, table] = program_->geometry;
  return {{size(side), size(local), size(control), size(data), size(table)},
          parts_.data(),
          size(program_->text.size()),
          program_->data.data(),
          size(program_->data.size())};
}

DrivenCore::DrivenCore(Device& device, std::uint32_t window_bytes)
    : device_(&device), base_(device.allocate(window_bytes)) {
  expect_success(twistor_probe(&core_, bus_to(device)));
  set_window(window_bytes);
}

void DrivenCore::set_window(std::uint32_t bytes) const { expect_success(twistor_set_window(&core_, base_, bytes)); }

void DrivenCore::write_memory(std::uint32_t offset, const std::vector<std::uint8_t>& bytes) const {
  if (!bytes.empty()) device_->write_memory(base_ + offset, bytes);
}

void DrivenCore::load(const Program& program, std::uint32_t text_address) const {
  const DriverProgram converted(program);
  const twistor_program image = converted.get();
  std::vector<std::uint8_t> text(twistor_text_bytes(&image));
  twistor_copy_text(&image, 0, text.data(), static_cast<std::uint32_t>(text.size()));
  write_memory(text_address, text);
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
  return cause == TWISTOR_FAULT_NONE ? "none" : fmt::format("{} at {}", value_names(Fault{}).at(cause), pc);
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
