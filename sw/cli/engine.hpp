// What every subcommand that runs microcode shares: the choice of engine, its options, and the statistics.
#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <vector>

#include "cli/arguments.hpp"
#include "cli/outputs.hpp"
#include "cli/stats.hpp"
#include "device/processor.hpp"
#include "files/output.hpp"
#include "isa/builtin.hpp"
#include "rtl_device.hpp"

namespace twistor::cli {

class Engine {
 public:
  using Work = std::function<RunStats(Processor& processor, const RunOptions& options)>;

  // Declares the options. `choices` are those of --engine.
  explicit Engine(const Arguments& arguments, const std::string& choices = "rtl|iss|golden|board");

  // For work that is one run: a second would start from other state in the RTL than in the model.
  void declare_lock_step(Arguments arguments);

  [[nodiscard]] bool is(std::string_view name) const { return name_ == name; }
  [[nodiscard]] bool writes_waveform() const { return !rtl_.trace.file.empty(); }

  // Chooses the engine that an option needs. Throws UsageError if --engine named another.
  void require(const std::string& name, const Option& option);

  // Call this before any work. It refuses options that the engine would ignore, and outputs that cannot be written.
  void check_files(std::vector<Output> outputs, const std::vector<std::filesystem::path>& inputs) const;
  void check(const std::vector<std::filesystem::path>& outputs, const std::vector<std::filesystem::path>& inputs) const;

  // Does `work` on a new device. `subject` names it in the progress line.
  RunStats run(const Program& program, const std::string& subject, const Work& work) const;
  [[nodiscard]] RunOptions run_options() const { return {.cycle_limit = cycle_limit_, .progress = {}}; }

  // What golden() returns, or what device(processor, program, options) does with the built-in program of this name.
  template <typename Golden, typename OnDevice>
  auto compute(std::string_view name, const std::string& subject, Stats& stats, Golden golden, OnDevice device) const {
    if (is("golden")) return golden();
    decltype(golden()) result;
    const Program program = builtin_program(name);
    stats.run = run(program, subject, [&](Processor& processor, const RunOptions& options) {
      auto measured = device(processor, program, options);
      result = std::move(measured.result);
      return measured.stats;
    });
    return result;
  }

  // The same for functions that take a job, as those of sw/programs do.
  template <typename Job, typename Golden, typename OnDevice>
  auto compute_job(const std::string& name, Stats& stats, const Job& job, Golden golden, OnDevice device) const {
    const auto run_job = [&](Processor& processor, const Program& program, const RunOptions& options) {
      return device(processor, program, job, options);
    };
    return compute(
        name, name, stats, [&] { return golden(job); }, run_job);
  }

  // For a run that only prepares the one that the user asked for.
  [[nodiscard]] Engine without_waveform() const;

  // Adds the engine's own facts, and prints the table if --verbose asks for it.
  [[nodiscard]] Stats described(Stats stats) const;

  // Writes the outputs and the --stats file.
  void finish(std::vector<OutputFile> outputs, const std::string& json) const;

 private:
  void declare_memory(Arguments arguments);
  void declare_waveform(Arguments arguments);
  [[nodiscard]] std::unique_ptr<Device> make_device(const Program& program) const;
  [[nodiscard]] RtlOptions rtl_options(const Program& program) const;

  std::string name_ = "rtl";
  Option name_option_{nullptr};
  std::filesystem::path port_;
  std::filesystem::path stats_file_;
  bool verbose_ = false;
  bool quiet_ = false;
  bool lock_step_ = false;
  std::uint64_t cycle_limit_ = 0;
  RtlOptions rtl_;
  std::string wave_label_;
  std::string wave_stage_;
  std::vector<Option> device_only_;
  std::vector<Option> rtl_only_;
};

}  // namespace twistor::cli
