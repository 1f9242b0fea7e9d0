#include "device/processor.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <set>

#include "isa/host_registers.hpp"
#include "isa/scalar_op.hpp"

namespace twistor {
namespace {

// Between two looks at the core. Short enough for a lively progress display on the RTL.
constexpr std::uint32_t kSliceCycles = 20'000;
constexpr int kSlicesToAbort = 50;

// All that a look reads. The first cores lack the last counter.
std::array<RegisterRange, 3> look_at(const twistor_core& core) {
  static_assert(kRegFault == kRegStatus + 4 && kRegFaultPc == kRegStatus + 8);
  const std::uint32_t counters = core.version == 1 ? 12 : kCounters.size();
  return {{{kRegStatus, 3}, {kRegCounters, counters}, {kRegStageCycles, kStages}}};
}

std::vector<RegisterRange> data_ranges(const std::vector<std::uint32_t>& addresses) {
  const std::set<std::uint32_t> words(addresses.begin(), addresses.end());
  std::vector<RegisterRange> ranges;
  for (const std::uint32_t address : words) {
    const bool follows = words.contains(address - 4) && ranges.back().count < 256;
    if (!follows) ranges.push_back({kRegDataMemory + address, 0});
    ++ranges.back().count;
  }
  return ranges;
}

void check(twistor_error error, std::string_view action) {
  if (error != TWISTOR_OK) throw std::runtime_error(fmt::format("cannot {}: {}", action, twistor_error_text(error)));
}

std::string describe(const Geometry& geometry) {
  return fmt::format("{0}x{0} PEs, {1} local words, {2} control words, {3} data bytes and {4} table words",
                     geometry.side, geometry.local_words, geometry.control_words, geometry.data_bytes,
                     geometry.table_words);
}

// Of every counter and every stage, whether the program names it or not.
RunStats zero_counts(const std::vector<std::string>& stage_names) {
  RunStats stats;
  for (const Described& counter : kCounters) stats.counters.emplace_back(counter.name, 0);
  for (std::size_t n = 0; n < kStages; ++n) {
    stats.stages.emplace_back(n < stage_names.size() ? stage_names[n] : fmt::format("stage{}", n), 0);
  }
  return stats;
}

// Widens the core's 32-bit counters. It must see them at least once in 2^32 cycles.
void update_counts(RunStats& stats, const twistor_core& core) {
  const auto widen = [&](RunStats::Counts& totals, auto read) {
    for (std::uint32_t n = 0; n < totals.size(); ++n) {
      std::uint32_t low = 0;
      check(read(&core, n, &low), "read a counter");
      totals[n].second += low - static_cast<std::uint32_t>(totals[n].second);
    }
  };
  widen(stats.counters, twistor_read_counter);
  widen(stats.stages, twistor_read_stage_cycles);
  stats.cycles = stats.counters[static_cast<std::size_t>(Counter::kCycles)].second;
}

}  // namespace

RunStats& RunStats::operator+=(const RunStats& other) {
  const auto merge = [](Counts& totals, const Counts& counts) {
    for (const auto& [name, count] : counts) {
      auto total = std::ranges::find(totals, name, &Counts::value_type::first);
      if (total == totals.end()) total = totals.emplace(total, name, 0);
      total->second += count;
    }
  };
  cycles += other.cycles;
  estimated = other.estimated;
  merge(counters, other.counters);
  merge(stages, other.stages);
  return *this;
}

std::vector<std::uint8_t> window_text(const Program& program) {
  const twistor_program image = to_driver(program);
  std::vector<std::uint8_t> text(twistor_text_bytes(&image));
  twistor_copy_text(&image, 0, text.data(), static_cast<std::uint32_t>(text.size()));
  return text;
}

std::string source_position(const Program& program, std::uint32_t pc) {
  const std::size_t word = pc / kWordBytes;
  if (pc % kWordBytes != 0 || word >= program.lines.size() || program.lines[word].file.empty()) {
    return fmt::format("address {:#x}", pc);
  }
  return fmt::format("{}:{}", program.lines[word].file, program.lines[word].line);
}

Processor::Processor(Device& device) : device_(&device) {
  check(twistor_probe(&core_, bus_of(device)), "use the device");
}

Geometry Processor::geometry() const {
  const twistor_geometry& sizes = core_.geometry;
  return {static_cast<int>(sizes.side), static_cast<int>(sizes.local_words), static_cast<int>(sizes.control_words),
          static_cast<int>(sizes.data_bytes), static_cast<int>(sizes.table_words)};
}

void Processor::load(const Program& program, std::uint32_t text_address) {
  if (program.geometry != geometry()) {
    throw std::runtime_error(fmt::format("the program was assembled for {}, but the core has {}",
                                         describe(program.geometry), describe(geometry())));
  }
  if (program.text.empty()) throw std::runtime_error("the program has no instructions");
  // A link that failed during a run has left it going.
  if ((device_->read_register(kRegStatus) & kStatusBusy) != 0) abort();
  const twistor_program image = to_driver(program);
  check(twistor_load_at(&core_, &image, text_address), "load the program");
  program_ = program;
}

void Processor::provide(std::uint32_t bytes) {
  if (bytes <= window_bytes_) return;
  window_base_ = device_->allocate(bytes);
  window_bytes_ = bytes;
}

void Processor::allocate(std::uint32_t bytes) {
  const std::uint32_t base = device_->allocate(bytes);
  check(twistor_set_window(&core_, base, bytes), "set the window");
  window_base_ = base;
  window_bytes_ = bytes;
}

void Processor::write_memory(std::uint32_t offset, std::span<const std::uint8_t> bytes) {
  const std::uint32_t address = bus_address(offset, bytes.size());
  if (!bytes.empty()) device_->write_memory(address, bytes);
}

void Processor::read_memory(std::uint32_t offset, std::span<std::uint8_t> bytes) {
  const std::uint32_t address = bus_address(offset, bytes.size());
  if (!bytes.empty()) device_->read_memory(address, bytes);
}

void Processor::write_data(std::uint32_t address, std::uint32_t value) {
  check(twistor_write_data(&core_, address, value), "write a parameter");
}

std::map<std::uint32_t, std::uint32_t> Processor::read_data(const std::vector<std::uint32_t>& addresses) {
  std::map<std::uint32_t, std::uint32_t> words;
  device_->expect_reads(data_ranges(addresses));
  for (const std::uint32_t at : addresses) check(twistor_read_data(&core_, at, &words[at]), "read a result");
  return words;
}

RunStats Processor::run(const RunOptions& options, const Meanwhile& meanwhile,
                        const std::vector<std::uint32_t>& results) {
  if (program_.text.empty()) throw std::runtime_error("no program is loaded");
  check(twistor_start(&core_, options.cycle_limit), "start");
  const auto aborting_on_error = [this](const auto& call) {
    try {
      call();
    } catch (...) {
      abort();
      throw;
    }
  };
  std::vector<RegisterRange> at_end = data_ranges(results);
  std::ranges::copy(look_at(core_), std::back_inserter(at_end));
  RunStats stats = zero_counts(program_.stages);
  while (true) {
    advance();
    if (meanwhile) aborting_on_error(meanwhile);
    device_->await_end(at_end);
    device_->expect_reads(look_at(core_));
    if (twistor_poll(&core_)) break;
    update_counts(stats, core_);
    if (options.progress) aborting_on_error([&] { options.progress(stats.cycles); });
  }
  // The counters of the last look may be older than its status.
  device_->expect_reads(look_at(core_));
  if (const twistor_fault fault = twistor_read_fault(&core_); fault.cause != TWISTOR_FAULT_NONE) throw_fault(fault);

  update_counts(stats, core_);
  const auto unnamed = std::ranges::next(stats.stages.begin(), std::ssize(program_.stages), stats.stages.end());
  const auto is_unused = [](const auto& stage) { return stage.second == 0; };
  stats.stages.erase(std::remove_if(unnamed, stats.stages.end(), is_unused), stats.stages.end());
  stats.estimated = device_->cycles_are_estimated();
  return stats;
}

std::uint32_t Processor::bus_address(std::uint32_t offset, std::size_t bytes) const {
  if (offset > window_bytes_ || bytes > window_bytes_ - offset) {
    throw std::runtime_error(
        fmt::format("{} bytes at offset {} do not fit the window of {} bytes", bytes, offset, window_bytes_));
  }
  return window_base_ + offset;
}

void Processor::throw_fault(const twistor_fault& fault) const {
  const auto [name, meaning] =
      fault.cause < kFaults.size() ? kFaults[fault.cause] : Described{"unknown", "the run was stopped"};
  const bool is_fetch = fault.cause == TWISTOR_FAULT_ILLEGAL_INSTRUCTION || fault.cause == TWISTOR_FAULT_ADDRESS;
  if (is_fetch && fault.pc == program_.text.size() * kWordBytes) {
    throw FaultError(fmt::format("{}: the program ran off its end, which is after this line: is a `halt` missing?",
                                 source_position(program_, fault.pc - kWordBytes)),
                     fault.pc);
  }
  throw FaultError(fmt::format("{}: {} fault: {}", source_position(program_, fault.pc), name, meaning), fault.pc);
}

void Processor::advance() {
  try {
    device_->advance(kSliceCycles);
  } catch (const WordError& error) {
    const auto other_pc = error.other_pc();
    throw WordError(fmt::format("{}: {}{}", source_position(program_, error.pc()), error.what(),
                                other_pc ? fmt::format(" ({})", source_position(program_, *other_pc)) : ""),
                    error.pc(), other_pc);
  }
}

void Processor::abort() {
  twistor_abort(&core_);
  for (int slice = 0; !twistor_poll(&core_); ++slice) {
    if (slice == kSlicesToAbort) throw std::runtime_error("the core does not stop after an abort");
    advance();
  }
}

}  // namespace twistor
