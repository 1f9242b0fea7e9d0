// What every subcommand that runs microcode shares: the options of engine::Engine, a progress line, and --stats.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "cli/arguments.hpp"
#include "cli/outputs.hpp"
#include "cli/progress.hpp"
#include "engine/engine.hpp"
#include "files/output.hpp"

namespace twistor::cli {

class Engine {
 public:
  // Declares the options. `choices` are those of --engine.
  explicit Engine(const Arguments& arguments, const std::string& choices = "rtl|iss|golden|board");

  // For work that is one run: a second would start from other state in the RTL than in the model.
  void declare_lock_step(Arguments arguments);

  [[nodiscard]] bool is(std::string_view name) const { return settings_.name == name; }
  [[nodiscard]] bool writes_stats() const { return !stats_file_.empty(); }
  [[nodiscard]] bool writes_waveform() const { return !settings_.rtl.trace.file.empty(); }

  // Chooses the engine that an option needs. Throws UsageError if --engine named another.
  void require(const std::string& name, const Option& option);

  // Call this before any work. It refuses options that the engine would ignore, and outputs that cannot be written.
  OutputGuard check_files(std::vector<Output> outputs, const std::vector<std::filesystem::path>& inputs) const;

  // A line that `subject` names, unless --quiet forbids it.
  [[nodiscard]] Progress progress(const std::string& subject) const { return {subject, quiet_}; }

  // The library's engine, as the options set it. It counts its cycles on `line`.
  [[nodiscard]] engine::Engine configured(Progress& line) const;

  // What work(session) gives, on a session for this built-in program. `subject` names its progress line.
  template <typename SessionWork>
  auto in_session(std::string_view builtin, const std::string& subject, Stats& stats, SessionWork work) const {
    Progress line = progress(subject);
    Session session = configured(line).open(builtin);
    auto result = work(session);
    stats.run = session.spent;
    return result;
  }

  template <typename Job, typename Golden, typename OnDevice>
  auto compute_job(const std::string& name, Stats& stats, const Job& job, Golden golden, OnDevice device) const {
    return in_session(name, name, stats, [&](Session& session) { return session.compute(job, golden, device); });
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

  engine::Settings settings_;
  Option name_option_{nullptr};
  std::filesystem::path stats_file_;
  bool verbose_ = false;
  bool quiet_ = false;
  std::vector<Option> device_only_;
  std::vector<Option> rtl_only_;
};

}  // namespace twistor::cli
