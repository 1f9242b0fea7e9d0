#include "iss/iss_device.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cstring>
#include <stdexcept>

#include "isa/host_registers.hpp"

namespace twistor {
namespace {

constexpr std::uint32_t kRegisterBytes = 4;

const Geometry& checked(const Geometry& geometry) {
  const auto require = [](std::string_view name, int size, std::uint32_t least, std::uint32_t most) {
    const auto value = static_cast<std::uint32_t>(size);
    if (!std::has_single_bit(value) || value < least || value > most) {
      throw std::runtime_error(fmt::format("{} is {}; it must be a power of two in {}..{}", name, size, least, most));
    }
  };
  require("SIDE", geometry.side, 2, kResultQueueDepth);
  require("LOCAL_WORDS", geometry.local_words, 1, 1U << kOperandBits);
  require("TABLE_WORDS", geometry.table_words, 1, 1U << kOperandBits);
  require("CONTROL_WORDS", geometry.control_words, kLeastPageWords, kRegControlMemory / kControlWordStride);
  require("DATA_BYTES", geometry.data_bytes, kRegisterBytes, kRegControlMemory - kRegDataMemory);
  return geometry;
}

// Which element of an array of 32-bit registers the address is, if any.
std::optional<std::size_t> element(std::uint32_t address, std::uint32_t first, std::size_t count) {
  if (address < first || address % kRegisterBytes != 0 || (address - first) / kRegisterBytes >= count) return {};
  return (address - first) / kRegisterBytes;
}

[[noreturn]] void refuse(std::string_view access, std::uint32_t address) {
  throw std::runtime_error(fmt::format("the core refuses to {} register {:#x}", access, address));
}

}  // namespace

IssDevice::IssDevice(const Geometry& geometry, const iss::Garbage& garbage)
    : geometry_(checked(geometry)), garbage_(garbage), memories_(geometry, garbage), text_(geometry, memories_) {}

std::uint32_t IssDevice::read_register(std::uint32_t address) {
  if (const auto setting = read_setting(address)) return *setting;
  if (const auto counter = element(address, kRegCounters, kCounters.size())) {
    return run_ ? static_cast<std::uint32_t>(run_->timing().totals()[static_cast<Counter>(*counter)]) : 0;
  }
  if (const auto stage = element(address, kRegStageCycles, kStages)) {
    return run_ ? static_cast<std::uint32_t>(run_->timing().stage_cycles(*stage)) : 0;
  }
  if (!element(address, kRegDataMemory, memories_.data.size() / kRegisterBytes)) refuse("read", address);
  require_idle(address);
  std::uint32_t value = 0;
  std::memcpy(&value, &memories_.data[address - kRegDataMemory], sizeof value);
  return value;
}

std::optional<std::uint32_t> IssDevice::read_setting(std::uint32_t address) const {
  const bool has_ended = run_ && run_->has_ended();
  // clang-format off
  switch (address) {
    case kRegId:           return kCoreId;
    case kRegIsaVersion:   return kIsaVersion;
    case kRegSide:         return geometry_.side;
    case kRegLocalWords:   return geometry_.local_words;
    case kRegControlWords: return geometry_.control_words;
    case kRegDataBytes:    return geometry_.data_bytes;
    case kRegTableWords:   return geometry_.table_words;
    case kRegStatus:       return (is_busy() ? kStatusBusy : 0) | (has_ended && !done_is_cleared_ ? kStatusDone : 0);
    case kRegFault:        return static_cast<std::uint32_t>(run_ ? run_->fault() : Fault::kNone);
    case kRegFaultPc:      return has_ended ? run_->cu().pc() : 0;
    case kRegIrqEnable:    return irq_enable_;
    case kRegWindowBase:   return memories_.window_base;
    case kRegWindowSize:   return memories_.window_size;
    case kRegWatchdog:     return watchdog_;
    case kRegTextAddress:  return memories_.text_address;
    case kRegTextWords:    return memories_.text_words;
    default:               return {};
  }
  // clang-format on
}

void IssDevice::write_register(std::uint32_t address, std::uint32_t value) {
  if (address == kRegCommand) {
    command(value);
  } else if (address == kRegIrqEnable) {
    irq_enable_ = value & kIrqEnableDone;
  } else if (address == kRegWatchdog) {
    watchdog_ = value;
  } else {
    require_idle(address);
    write_while_idle(address, value);
  }
}

void IssDevice::command(std::uint32_t bits) {
  if (is_busy()) {
    if ((bits & kCommandAbort) != 0) run_->end(Fault::kAborted);
    return;
  }
  if ((bits & kCommandClearDone) != 0) done_is_cleared_ = true;
  if ((bits & kCommandStart) != 0) {
    if (garbage_.seed != 0) ++garbage_.seed;
    run_ = std::make_unique<iss::Run>(geometry_, text_, memories_, garbage_);
    done_is_cleared_ = false;
  }
}

void IssDevice::write_while_idle(std::uint32_t address, std::uint32_t value) {
  if (address == kRegWindowBase) {
    memories_.window_base = value - value % kWindowAlignment;
  } else if (address == kRegWindowSize) {
    memories_.window_size = value;
  } else if (address == kRegTextAddress && value % kTextAlignment == 0) {
    memories_.text_address = value;
  } else if (address == kRegTextWords && value <= kMaxTextWords) {
    text_.set_text_words(value);
  } else if (element(address, kRegDataMemory, memories_.data.size() / kRegisterBytes)) {
    std::memcpy(&memories_.data[address - kRegDataMemory], &value, sizeof value);
  } else {
    write_control(address, value);
  }
}

void IssDevice::write_control(std::uint32_t address, std::uint32_t value) {
  constexpr std::size_t kSlots = kControlWordStride / kRegisterBytes;
  const auto slot = element(address, kRegControlMemory, static_cast<std::size_t>(geometry_.control_words) * kSlots);
  if (!slot || *slot % kSlots >= incoming_word_.size()) refuse("write", address);
  incoming_word_[*slot % kSlots] = value;
  text_.set_text_words(0);
  if (*slot % kSlots == incoming_word_.size() - 1) text_.store(*slot / kSlots, incoming_word_);
}

void IssDevice::require_idle(std::uint32_t address) const {
  if (is_busy()) refuse("touch, while it is busy,", address);
}

std::uint32_t IssDevice::allocate(std::uint32_t bytes) {
  memories_.external.grow(bytes);
  return iss::ExternalMemory::kBase;
}

void IssDevice::read_memory(std::uint32_t bus_address, std::span<std::uint8_t> bytes) {
  memories_.external.read(bus_address, bytes);
}

void IssDevice::write_memory(std::uint32_t bus_address, std::span<const std::uint8_t> bytes) {
  memories_.external.write(bus_address, bytes);
}

void IssDevice::advance(std::uint32_t cycles) {
  if (!is_busy()) return;
  const iss::Timing& timing = run_->timing();
  for (const std::uint64_t until = timing.cycles() + cycles; is_busy() && timing.cycles() < until;) {
    execute_until(observer_ ? 0 : until);
  }
}

void IssDevice::execute_until(std::uint64_t cycle) {
  if (!is_busy()) return;
  const std::uint32_t pc = run_->cu().pc();
  const iss::DecodedWord* word =
      run_->execute_until(watchdog_ == 0 ? cycle : std::min(cycle, std::uint64_t{watchdog_} + 1));
  if (word == nullptr) return;
  if (watchdog_ != 0 && run_->timing().cycles() > watchdog_) run_->end(Fault::kWatchdog);
  if (observer_) observer_(pc, *word);
}

const iss::Run& IssDevice::run() const {
  if (!run_) throw std::runtime_error("the model has not run a program yet");
  return *run_;
}

std::uint32_t IssDevice::scalar_register(int number) const {
  return run().cu().registers().at(static_cast<std::size_t>(number));
}

}  // namespace twistor
