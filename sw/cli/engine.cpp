#include "cli/engine.hpp"

#include <fmt/format.h>

#include "board/board_device.hpp"
#include "cli/program_file.hpp"
#include "cli/progress.hpp"
#include "cli/subcommand.hpp"
#include "iss/iss_device.hpp"
#include "rtl_lock_step.hpp"

namespace twistor::cli {
namespace {

void refuse_given(const std::vector<Option>& options, std::string_view engines) {
  for (const Option& option : options) {
    if (option.given()) throw UsageError(fmt::format("{} needs --engine {}", option.name(), engines));
  }
}

}  // namespace

Engine::Engine(const Arguments& arguments, const std::string& choices) {
  Arguments common = arguments.group("Engine");
  name_option_ = common.choice({"--engine", choices, "What does the work"}, name_);
  common.path({"--port", "DEVICE", "The board's serial port"}, port_);
  common.path({"--stats", "FILE", "Write the cycles by stage and the counters as JSON"}, stats_file_);
  common.flag("-v,--verbose", verbose_, "Print them as a table on standard error");
  common.flag("-q,--quiet", quiet_, "Show no progress on a terminal");
  device_only_ = {common.integer({"--cycle-limit", "N", "Fail after this many cycles"}, cycle_limit_, 1, UINT32_MAX)};
  declare_memory(arguments.group("The RTL's memory"));
  declare_waveform(arguments.group("The RTL's waveform"));
}

void Engine::declare_lock_step(Arguments arguments) {
  rtl_only_.push_back(arguments.flag("--lock-step", lock_step_, "Compare the RTL with the model at each instruction"));
}

void Engine::declare_memory(Arguments arguments) {
  AxiMemoryOptions& memory = rtl_.memory;
  rtl_only_ = {
      arguments.integer({"--latency", "N", "Cycles to a burst's first beat"}, memory.latency, 1, 10000),
      arguments.integer({"--bursts", "N", "Bursts in flight"}, memory.bursts_in_flight, 1, 256),
      arguments.integer({"--beat-cycles", "N", "Cycles for each 64-bit beat"}, memory.cycles_per_beat, 1, 256),
      arguments.integer({"--stalls", "PERCENT", "Pause each AXI channel at random"}, memory.stall_percent, 0, 99),
      arguments.integer({"--seed", "N", "Vary the pauses, and start from random state"}, rtl_.seed, 0, UINT32_MAX),
  };
}

void Engine::declare_waveform(Arguments arguments) {
  TraceOptions& trace = rtl_.trace;
  const Option wave = arguments.path({"--wave", "FILE", "Write a window of cycles as FST"}, trace.file);
  rtl_only_.push_back(wave);
  arguments.integer({"--wave-from", "CYCLE", "Start no earlier"}, trace.first_cycle, 0, INT64_MAX).needs(wave);
  arguments.text({"--wave-label", "LABEL", "Start at this label"}, wave_label_).needs(wave);
  arguments.text({"--wave-stage", "STAGE", "Start in this stage"}, wave_stage_).needs(wave);
  arguments.integer({"--wave-cycles", "N", "The window's length"}, trace.cycles, 1, UINT32_MAX).needs(wave);
}

void Engine::require(const std::string& name, const Option& option) {
  if (!option.given()) return;
  if (name_option_.given() && !is(name)) refuse_given({option}, name);
  name_ = name;
}

void Engine::check(const std::vector<std::filesystem::path>& outputs,
                   const std::vector<std::filesystem::path>& inputs) const {
  std::vector<Output> unnamed;
  unnamed.reserve(outputs.size());
  for (const std::filesystem::path& path : outputs) unnamed.push_back({path, kRawBytes});
  check_files(unnamed, inputs);
}

void Engine::check_files(std::vector<Output> outputs, const std::vector<std::filesystem::path>& inputs) const {
  if (!is("rtl")) refuse_given(rtl_only_, "rtl");
  if (is("golden")) refuse_given(device_only_, "rtl, iss or board");
  if (is("board") == port_.empty()) throw UsageError("--engine board and --port need each other");
  if (rtl_.trace.file == "-") throw UsageError("--wave needs a file, as FST is not written in order");
  outputs.insert(outputs.end(), {{stats_file_, ".json"}, {rtl_.trace.file, ".fst"}});
  cli::check_files(outputs, inputs);
}

RtlOptions Engine::rtl_options(const Program& program) const {
  RtlOptions options = rtl_;
  if (!wave_label_.empty()) options.trace.address = text_address(program, wave_label_);
  if (!wave_stage_.empty()) options.trace.stage = stage_number(program, wave_stage_);
  return options;
}

std::unique_ptr<Device> Engine::make_device(const Program& program) const {
  if (lock_step_) return std::make_unique<LockStep>(program.geometry, rtl_options(program));
  if (is("board")) return std::make_unique<board::BoardDevice>(port_);
  return is("rtl") ? make_rtl_device(rtl_options(program)) : std::make_unique<IssDevice>(program.geometry);
}

RunStats Engine::run(const Program& program, const std::string& subject, const Work& work) const {
  const std::unique_ptr<Device> device = make_device(program);
  Processor processor(*device);
  Progress progress(subject);
  RunOptions options = run_options();
  if (!quiet_) options.progress = [&progress](std::uint64_t cycles) { progress.update(cycles); };
  return work(processor, options);
}

Engine Engine::without_waveform() const {
  Engine copy = *this;
  copy.rtl_.trace = {};
  copy.wave_label_.clear();
  copy.wave_stage_.clear();
  return copy;
}

Stats Engine::described(Stats stats) const {
  stats.facts.emplace_back("engine", name_);
  if (verbose_) fmt::print(stderr, "{}", stats_table(stats));
  return stats;
}

void Engine::finish(std::vector<OutputFile> outputs, const std::string& json) const {
  if (!stats_file_.empty()) outputs.push_back({stats_file_, json});
  write_files(outputs);
}

}  // namespace twistor::cli
