#include "rtl_lock_step.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "isa/host_registers.hpp"
#include "isa/timing.hpp"
#include "rtl_probe.hpp"

namespace twistor {
namespace {

constexpr std::uint64_t kWaveformMargin = 100;

template <typename T>
const T* signal_of(const RtlCore& core, const std::string& scope, const std::string& name) {
  return probe<T>(core.context(), scope, name).data();
}

}  // namespace

Difference::Difference(const std::string& what, std::uint32_t pc, std::uint64_t cycle)
    : WordError(
          fmt::format("in cycle {}, {}.\nTo see it, repeat the command with: --wave difference.fst --wave-from {} "
                      "--wave-cycles {}",
                      cycle, what, cycle - std::min(cycle, kWaveformMargin), 2 * kWaveformMargin),
          pc) {}

LockStep::LockStep(const Geometry& geometry, const RtlOptions& options)
    : geometry_(geometry),
      rtl_(options),
      model_(geometry, options.seed),
      cycle_(signal_of<std::uint32_t>(rtl_, "u_monitor", "cycle")),
      address_(signal_of<std::uint32_t>(rtl_, "u_monitor", "address")),
      retired_(signal_of<std::uint8_t>(rtl_, "u_monitor", "retired")),
      written_register_(signal_of<std::uint8_t>(rtl_, "u_monitor", "written_register")),
      written_value_(signal_of<std::uint32_t>(rtl_, "u_monitor", "written_value")),
      issues_(signal_of<std::uint8_t>(rtl_, "u_monitor", "issued")) {
  for (int pe = 0; pe < TWISTOR_SIDE * TWISTOR_SIDE; ++pe) {
    const std::string scope =
        fmt::format("u_array.u_grid.g_row[{}].g_column[{}].u_pe", pe / TWISTOR_SIDE, pe % TWISTOR_SIDE);
    pes_.push_back({signal_of<std::uint64_t>(rtl_, scope + ".u_mac", "acc_q"),
                    signal_of<std::uint16_t>(rtl_, scope, "result"), signal_of<std::uint16_t>(rtl_, scope, "address_q"),
                    signal_of<std::uint16_t>(rtl_, scope, "rr_o"), signal_of<std::uint8_t>(rtl_, scope, "write_q"),
                    signal_of<std::uint8_t>(rtl_, scope, "store_q"),
                    signal_of<std::uint8_t>(rtl_, scope + ".u_alu", "less_q"),
                    signal_of<std::uint8_t>(rtl_, scope + ".u_alu", "greater_q")});
  }
  model_.observe([this](std::uint32_t pc, const iss::DecodedWord& word) { record(pc, word); });
  // The host's own accesses take cycles too, so a difference waits for advance(), which knows the source lines.
  rtl_.observe([this] {
    try {
      if (is_comparing_ && !difference_) compare_cycle();
    } catch (const Difference& difference) {
      difference_ = difference;
    }
  });
}

void LockStep::write_register(std::uint32_t address, std::uint32_t value) {
  const bool starts = address == kRegCommand && (value & kCommandStart) != 0;
  if (address >= kRegDataMemory && address < kRegControlMemory) {
    data_bytes_ = std::max(data_bytes_, address + 4 - kRegDataMemory);
  }
  if (address != kRegWatchdog) model_.write_register(address, address == kRegWindowBase ? model_base_ : value);
  is_comparing_ = starts || (is_comparing_ && address != kRegCommand);
  rtl_.write_register(address, value);
}

std::uint32_t LockStep::allocate(std::uint32_t bytes) {
  const std::uint32_t kept = std::min(std::exchange(window_bytes_, bytes), bytes);
  model_base_ = model_.allocate(bytes);
  const std::uint32_t base = rtl_.allocate(bytes);
  // Both get the same noise, so that bytes which nobody writes compare equal.
  std::vector<std::uint8_t> noise(bytes - kept);
  rtl_.read_memory(base + kept, noise);
  model_.write_memory(model_base_ + kept, noise);
  return base;
}

void LockStep::read_memory(std::uint32_t bus_address, std::span<std::uint8_t> bytes) {
  rtl_.read_memory(bus_address, bytes);
}

void LockStep::write_memory(std::uint32_t bus_address, std::span<const std::uint8_t> bytes) {
  rtl_.write_memory(bus_address, bytes);
  model_.write_memory(bus_address - RtlCore::kMemoryBase + model_base_, bytes);
}

void LockStep::record(std::uint32_t pc, const iss::DecodedWord& word) {
  retirements_.push_back({pc, word.scalar.destination, model_.scalar_register(word.scalar.destination)});
  if (word.array.kind == Kind::kNone) return;
  const iss::PeArray& array = model_.run().array();
  ArrayEffect effect{pc, word.array.d_reg, word.array.store, word.array.route == Route::kLookup, {}};
  effect.pes.reserve(pes_.size());
  for (std::size_t pe = 0; pe < pes_.size(); ++pe) {
    effect.pes.push_back({array.acc(pe), array.d()[pe], static_cast<std::uint16_t>(array.store_address(pe)),
                          array.rr()[pe], array.wrote(pe), array.less(pe), array.greater(pe)});
  }
  effects_.push_back(std::move(effect));
}

// The model runs only as far as the RTL has got.
template <typename Queue>
auto LockStep::next_of(Queue& queue) {
  while (queue.empty() && model_.is_busy()) model_.step();
  std::optional<typename Queue::value_type> next;
  if (!queue.empty()) {
    next = std::move(queue.front());
    queue.pop_front();
  }
  return next;
}

void LockStep::expect(std::int64_t rtl, std::int64_t model, std::uint32_t pc, const char* what, std::int64_t number,
                      std::int64_t pe) const {
  if (rtl == model) return;
  throw Difference(
      fmt::format("{}{} is {:#x} in the RTL and {:#x} in the model", pe < 0 ? "" : fmt::format("in PE {}, ", pe),
                  fmt::format(fmt::runtime(what), number), rtl, model),
      pc, *cycle_);
}

void LockStep::compare_retirement() {
  const std::optional<Retirement> word = next_of(retirements_);
  if (!word) {
    // The CU learns late that a transfer has faulted.
    if (model_.run().fault() == Fault::kTransferRange) return;
    throw Difference("the RTL executes a word after the model has stopped", *address_, *cycle_);
  }
  expect(*address_, word->pc, word->pc, "the word's address");
  expect(*written_register_, word->number, word->pc, "the number of the scalar destination");
  if (word->number != 0) expect(*written_value_, word->value, word->pc, "${}", word->number);
}

// An instruction is seen to issue one cycle before its stage t0.
const std::optional<LockStep::ArrayEffect>& LockStep::in_stage(std::size_t stage) const {
  return issued_.at((now_ - stage - 1) % issued_.size());
}

void LockStep::compare_pe(std::size_t pe) {
  constexpr std::int64_t kAccMask = (std::int64_t{1} << 40) - 1;
  const PeSignals& rtl = pes_[pe];
  const auto number = static_cast<std::int64_t>(pe);
  if (const auto& effect = in_stage(4); effect && now_ >= table_busy_until_) {
    expect(*rtl.rr, effect->pes[pe].rr, effect->pc, "rr", 0, number);
  }
  if (const auto& effect = in_stage(5)) {
    expect(*rtl.less, effect->pes[pe].less ? 1 : 0, effect->pc, "the flag L", 0, number);
    expect(*rtl.greater, effect->pes[pe].greater ? 1 : 0, effect->pc, "the flag G", 0, number);
  }
  if (const auto& effect = in_stage(7)) {
    expect(static_cast<std::int64_t>(*rtl.acc), effect->pes[pe].acc & kAccMask, effect->pc, "acc", 0, number);
  }
  const auto& effect = in_stage(8);
  if (!effect) return;
  const PeState& model = effect->pes[pe];
  const bool writes = model.writes && effect->d_reg != 0;
  const bool stores = model.writes && effect->stores;
  expect(*rtl.writes, writes ? 1 : 0, effect->pc, "the write enable of v{}", effect->d_reg, number);
  expect(*rtl.stores, stores ? 1 : 0, effect->pc, "the write enable of local memory", 0, number);
  if (writes) expect(*rtl.result, model.result, effect->pc, "v{}", effect->d_reg, number);
  if (stores) expect(*rtl.address, model.address, effect->pc, "the store's address", 0, number);
  if (stores) expect(*rtl.result, model.result, effect->pc, "local word {}", model.address, number);
}

void LockStep::compare_cycle() {
  if (*retired_ != 0) compare_retirement();
  issued_.at(++now_ % issued_.size()) = *issues_ != 0 ? next_of(effects_) : std::nullopt;
  if (const auto& effect = in_stage(4); effect && effect->looks_up) {
    table_busy_until_ = now_ + static_cast<std::size_t>(lookup_latency(geometry_.side));
  }
  for (std::size_t pe = 0; pe < pes_.size(); ++pe) compare_pe(pe);
}

void LockStep::compare_ends() {
  const std::uint32_t fault = rtl_.read_register(kRegFault);
  if (fault == static_cast<std::uint32_t>(Fault::kWatchdog)) return;
  const std::uint32_t pc = rtl_.read_register(kRegFaultPc);
  if (const auto word = next_of(retirements_))
    throw Difference("the RTL has stopped before this word", word->pc, *cycle_);
  expect(fault, model_.read_register(kRegFault), pc, "the fault");
  if (fault != 0) return;
  if (!effects_.empty()) throw Difference("the RTL never issues this array instruction", effects_.front().pc, *cycle_);

  for (std::uint32_t address = 0; address < data_bytes_; address += 4) {
    expect(rtl_.read_register(kRegDataMemory + address), model_.read_register(kRegDataMemory + address), pc,
           "the data word at {:#x}", address);
  }
  std::vector<std::uint8_t> rtl_bytes(window_bytes_);
  std::vector<std::uint8_t> model_bytes(window_bytes_);
  if (window_bytes_ == 0) return;
  rtl_.read_memory(RtlCore::kMemoryBase, rtl_bytes);
  model_.read_memory(model_base_, model_bytes);
  for (std::uint32_t at = 0; at < window_bytes_; ++at)
    expect(rtl_bytes[at], model_bytes[at], pc, "the window's byte at {:#x}", at);
}

void LockStep::advance(std::uint32_t cycles) {
  rtl_.advance(cycles);
  const bool has_ended = (rtl_.read_register(kRegStatus) & kStatusBusy) == 0;
  if (difference_) throw Difference(*difference_);
  if (has_ended && std::exchange(is_comparing_, false)) compare_ends();
}

}  // namespace twistor
