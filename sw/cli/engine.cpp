#include "cli/engine.hpp"

#include <fmt/format.h>

#include "cli/subcommand.hpp"

namespace twistor::cli {
namespace {

void refuse_given(const std::vector<Option>& options, std::string_view engines) {
  for (const Option& option : options) {
    if (option.given()) throw UsageError(fmt::format("{} needs --engine {}", option.name(), engines));
  }
}

}  // namespace

Engine::Engine(const Arguments& arguments, const std::string& choices) {
  settings_.name = "rtl";
  Arguments common = arguments.group("Engine");
  name_option_ = common.choice({"--engine", choices, "What does the work"}, settings_.name);
  common.path({"--port", "DEVICE|HOST", "The board's serial port, or its network address"}, settings_.port);
  common.path({"--stats", "FILE", "Write the cycles by stage and the counters as JSON"}, stats_file_);
  common.flag("-v,--verbose", verbose_, "Print them as a table on standard error");
  common.flag("-q,--quiet", quiet_, "Show no progress on a terminal");
  device_only_ = {
      common.integer({"--cycle-limit", "N", "Fail after this many cycles"}, settings_.run.cycle_limit, 1, UINT32_MAX)};
  declare_memory(arguments.group("The RTL's memory"));
  declare_waveform(arguments.group("The RTL's waveform"));
}

void Engine::declare_lock_step(Arguments arguments) {
  rtl_only_.push_back(
      arguments.flag("--lock-step", settings_.lock_step, "Compare the RTL with the model at each instruction"));
}

void Engine::declare_memory(Arguments arguments) {
  AxiMemoryOptions& memory = settings_.rtl.memory;
  rtl_only_ = {
      arguments.integer({"--latency", "N", "Cycles to a burst's first beat"}, memory.latency, 1, 10000),
      arguments.integer({"--bursts", "N", "Bursts in flight"}, memory.bursts_in_flight, 1, 256),
      arguments.integer({"--beat-cycles", "N", "Cycles for each 64-bit beat"}, memory.cycles_per_beat, 1, 256),
      arguments.integer({"--stalls", "PERCENT", "Pause each AXI channel at random"}, memory.stall_percent, 0, 99),
      arguments.integer({"--seed", "N", "Vary the pauses, and start from random state"}, settings_.rtl.seed, 0,
                        UINT32_MAX),
  };
}

void Engine::declare_waveform(Arguments arguments) {
  TraceOptions& trace = settings_.rtl.trace;
  const Option wave = arguments.path({"--wave", "FILE", "Write a window of cycles as FST"}, trace.file);
  rtl_only_.push_back(wave);
  arguments.integer({"--wave-from", "CYCLE", "Start no earlier"}, trace.first_cycle, 0, INT64_MAX).needs(wave);
  arguments.text({"--wave-label", "LABEL", "Start at this label"}, settings_.wave_label).needs(wave);
  arguments.text({"--wave-stage", "STAGE", "Start in this stage"}, settings_.wave_stage).needs(wave);
  arguments.integer({"--wave-cycles", "N", "The window's length"}, trace.cycles, 1, UINT32_MAX).needs(wave);
}

void Engine::require(const std::string& name, const Option& option) {
  if (!option.given()) return;
  if (name_option_.given() && !is(name)) refuse_given({option}, name);
  settings_.name = name;
}

OutputGuard Engine::check_files(std::vector<Output> outputs, const std::vector<std::filesystem::path>& inputs) const {
  if (!is("rtl")) refuse_given(rtl_only_, "rtl");
  if (is("golden")) refuse_given(device_only_, "rtl, iss or board");
  if (is("board") == settings_.port.empty()) throw UsageError("--engine board and --port need each other");
  if (settings_.rtl.trace.file == "-") throw UsageError("--wave needs a file, as FST is not written in order");
  outputs.insert(outputs.end(), {{stats_file_, ".json"}, {settings_.rtl.trace.file, ".fst"}});
  return cli::check_files(outputs, inputs);
}

engine::Engine Engine::configured(Progress& line) const {
  engine::Settings settings = settings_;
  settings.run.progress = [&line](std::uint64_t cycles) { line.update(cycles); };
  return engine::Engine(std::move(settings));
}

Engine Engine::without_waveform() const {
  Engine copy = *this;
  copy.settings_.rtl.trace = {};
  copy.settings_.wave_label.clear();
  copy.settings_.wave_stage.clear();
  return copy;
}

Stats Engine::described(Stats stats) const {
  stats.facts.emplace_back("engine", settings_.name);
  if (verbose_) say(stats_table(stats));
  return stats;
}

void Engine::finish(std::vector<OutputFile> outputs, const std::string& json) const {
  if (!stats_file_.empty()) outputs.push_back({stats_file_, json});
  write_files(outputs);
}

}  // namespace twistor::cli
