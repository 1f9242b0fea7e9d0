// The one way in for a front end, be it the command or a binding. It prints nothing and keeps no global state.
#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <string>
#include <string_view>

#include "device/processor.hpp"
#include "device/rtl_options.hpp"
#include "engine/stats.hpp"
#include "engine/usage_error.hpp"
#include "isa/builtin.hpp"

namespace twistor::engine {

class Debugger;
struct Reply;
struct Request;

struct Settings {
  std::string name = "iss";    // rtl, iss, golden or board
  std::filesystem::path port;  // the board's
  RunOptions run;              // to interrupt a run, throw from its `progress`
  RtlOptions rtl;
  std::string wave_label;  // where in the program rtl.trace starts
  std::string wave_stage;
  bool lock_step = false;  // compares the RTL with the model; for work that is one run
};

// Each call works on a device of its own.
class Engine {
 public:
  using Work = std::function<RunStats(Processor& processor, const RunOptions& options)>;

  // Throws UsageError for an unknown name, or a board without a port.
  explicit Engine(Settings settings);

  [[nodiscard]] bool is(std::string_view name) const { return settings_.name == name; }

  // For a caller who keeps a device from one piece of work to the next.
  [[nodiscard]] std::unique_ptr<Device> make_device(const Program& program) const;
  [[nodiscard]] const RunOptions& run_options() const { return settings_.run; }

  // Does `work`, which loads and runs `program` as often as it likes.
  RunStats run(const Program& program, const Work& work) const;

  // What golden() returns, or what device(processor, program, options) does with the built-in program of this name.
  template <typename Golden, typename OnDevice>
  auto compute(std::string_view name, Stats& stats, Golden golden, OnDevice device) const {
    if (is("golden")) return golden();
    decltype(golden()) result;
    const Program program = builtin_program(name);
    stats.run = run(program, [&](Processor& processor, const RunOptions& options) {
      auto measured = device(processor, program, options);
      result = std::move(measured.result);
      return measured.stats;
    });
    return result;
  }

  // The same for functions that take a job, as those of sw/programs do.
  template <typename Job, typename Golden, typename OnDevice>
  auto compute_job(std::string_view name, Stats& stats, const Job& job, Golden golden, OnDevice device) const {
    const auto run_job = [&](Processor& processor, const Program& program, const RunOptions& options) {
      return device(processor, program, job, options);
    };
    return compute(
        name, stats, [&] { return golden(job); }, run_job);
  }

  // Runs a user's own program. On every engine, the model also runs it, and throws WordError if it relies on undefined
  // state or races with a transfer. A debugger needs the engine `iss`, and may end the run with Debugger::Stopped.
  Measured<Reply> call(const Program& program, const Request& request, Debugger* debugger = nullptr) const;

 private:
  void require_device() const;
  [[nodiscard]] RtlOptions rtl_options(const Program& program) const;

  Settings settings_;
};

}  // namespace twistor::engine
