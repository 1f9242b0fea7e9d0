#include "iss/checked_device.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <vector>

#include "isa/host_registers.hpp"

namespace twistor {
namespace {

// For a word that faults in some of the models only.
std::string what_may_fault(const std::optional<iss::DecodedWord>& word) {
  if (!word || word->scalar.op != ScalarOp::kMtc2) return "an addition or subtraction that can overflow";
  return fmt::format("a transfer's {}", kTransferRegisters.at(kRdField.get(word->scalar.bits) - 1).name);
}

}  // namespace

CheckedDevice::CheckedDevice(const Geometry& geometry, std::size_t undefined_parts)
    : models_{IssDevice(geometry, iss::Garbage{.parts = undefined_parts}),
              IssDevice(geometry, iss::Garbage{.inverted = true, .parts = undefined_parts}), IssDevice(geometry, 0)} {}

std::uint32_t CheckedDevice::read_register(std::uint32_t address) {
  const std::uint32_t value = models_.front().read_register(address);
  if (address < kRegDataMemory) return value;
  for (std::uint32_t byte = address - kRegDataMemory; byte < address - kRegDataMemory + sizeof value; ++byte) {
    if (!defined([=](const IssDevice& model) { return model.memories().data[byte]; })) {
      throw UndefinedValue(fmt::format("data address {:#x}", byte), {true, byte});
    }
  }
  return value;
}

void CheckedDevice::write_register(std::uint32_t address, std::uint32_t value) {
  for (IssDevice& model : models_) model.write_register(address, value);
}

std::uint32_t CheckedDevice::allocate(std::uint32_t bytes) {
  for (IssDevice& model : models_) model.allocate(bytes);
  return iss::ExternalMemory::kBase;
}

void CheckedDevice::read_memory(std::uint32_t bus_address, std::span<std::uint8_t> bytes) {
  models_.front().read_memory(bus_address, bytes);
  std::vector<std::uint8_t> others(bytes.size());
  auto first_undefined = bytes.end();
  for (IssDevice& model : std::span(models_).subspan(1)) {
    model.read_memory(bus_address, others);
    first_undefined = std::mismatch(bytes.begin(), first_undefined, others.begin()).first;
  }
  if (first_undefined == bytes.end()) return;
  const std::uint32_t offset =
      bus_address - model().memories().window_base + static_cast<std::uint32_t>(first_undefined - bytes.begin());
  throw UndefinedValue(fmt::format("external address {:#x}", offset), {false, offset});
}

void CheckedDevice::write_memory(std::uint32_t bus_address, std::span<const std::uint8_t> bytes) {
  for (IssDevice& model : models_) model.write_memory(bus_address, bytes);
}

void CheckedDevice::advance(std::uint32_t cycles) {
  if (!model().is_busy()) return;
  const iss::Timing& timing = model().run().timing();
  for (const std::uint64_t until = timing.cycles() + cycles; model().is_busy() && timing.cycles() < until;) step();
}

void CheckedDevice::step() {
  const std::uint32_t pc = model().run().cu().pc();
  for (const Observer& observer : observers_) observer.before(pc);
  const std::optional<iss::DecodedWord> word = model().run().next_word();
  if (word) {
    check_bases(word->array);
    check_scalar(word->scalar);
  }
  for (IssDevice& model : models_) model.step();

  const auto fault = defined([](const IssDevice& model) { return model.run().fault(); });
  if (!fault) throw UndefinedValue(what_may_fault(word), pc);
  if (!word || *fault != Fault::kNone) return;
  if (word->array.d_index != 0) check_indexed_store(pc);
  for (const Observer& observer : observers_) observer.after(pc, *word);
}

void CheckedDevice::require_register(int number, const char* use) const {
  const auto index = static_cast<std::size_t>(number);
  if (defined([=](const IssDevice& model) { return model.run().cu().registers()[index]; })) return;
  throw UndefinedValue(fmt::format("{}, through ${}", use, kScalarRegisterNames.at(index)), model().run().cu().pc());
}

void CheckedDevice::check_scalar(const iss::ScalarPart& scalar) const {
  if (scalar.changes_flow) {
    for (const int source : scalar.sources) {
      require_register(source, scalar.op == ScalarOp::kLoop ? "a loop's count" : "a branch");
    }
  } else if (effects_of(scalar.op).data_bytes != 0) {
    require_register(scalar.rs, "an address in data memory");
  } else if (is_transfer(scalar.op)) {
    check_transfer(scalar);
  }
}

// A transfer ignores some of its registers, and programs leave those unset.
void CheckedDevice::check_transfer(const iss::ScalarPart& scalar) const {
  const auto is_empty = defined([](const IssDevice& model) { return model.run().cu().transfer().is_empty(); });
  if (is_empty.value_or(false)) return;
  const auto require = [this](auto iss::Transfer::*field, const char* name) {
    const auto value = defined([=](const IssDevice& model) { return model.run().cu().transfer().*field; });
    if (!value) throw UndefinedValue(fmt::format("a transfer's {}", name), model().run().cu().pc());
    return *value;
  };
  const bool is_local = static_cast<TransferMode>(kShiftField.get(scalar.bits)) != TransferMode::kControl;
  if (require(&iss::Transfer::length, "LENGTH") > 1 && is_local) require(&iss::Transfer::run, "RUN");
  if (require(&iss::Transfer::rows, "ROWS") > 1) {
    require(&iss::Transfer::stride, "STRIDE");
    if (is_local) require(&iss::Transfer::row_step, "ROW_STEP");
    if (is_local) require(&iss::Transfer::row_pe, "ROW_PE");
  }
  for (const int source : scalar.sources) require_register(source, "a transfer's address");
}

// An undefined index of a load or a look-up only gives an undefined value, as it does in any PE that has no pixel.
void CheckedDevice::check_bases(const iss::ArrayPart& op) const {
  if (op.reads_second_port) require_register(op.a_address.base, "a local address");
  if (op.reads_first_port) require_register(op.b_address.base, "a local address");
  if (op.store) require_register(op.d_address.base, "a local address");
  if (op.kind == Kind::kTableWrite && op.b_kind == BKind::kScalar) {
    require_register(op.b_reg(), "an address in the look-up table");
  }
}

// PEs without work may scatter garbage over their own memory, which matters only if it is read. But not all of them.
void CheckedDevice::check_indexed_store(std::uint32_t pc) const {
  bool any_stores = false;
  for (std::size_t pe = 0; pe < model().memories().pes; ++pe) {
    if (defined([=](const IssDevice& model) { return model.run().array().store_address(pe); })) return;
    any_stores = any_stores || model().run().array().wrote(pe);
  }
  if (any_stores) throw UndefinedValue("the index of a store, in every PE", pc);
}

}  // namespace twistor
