// The one way in for a front end, be it the command or a binding. It prints nothing and keeps no global state.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>

#include "device/rtl_options.hpp"
#include "device/session.hpp"
#include "device/usage_error.hpp"
#include "engine/stats.hpp"
#include "isa/builtin.hpp"

namespace twistor::selftest {
struct Verdict;
}

namespace twistor::engine {

class Call;
class Debugger;
struct Answer;

struct Settings {
  std::string name = "iss";         // rtl, iss, golden or board
  std::filesystem::path port = {};  // the board's
  RunOptions run = {};              // to interrupt a run, throw from its `progress`
  RtlOptions rtl = {};
  std::string wave_label = {};  // where in the program rtl.trace starts
  std::string wave_stage = {};
  bool lock_step = false;  // compares the RTL with the model; for work that is one run
};

class Engine {
 public:
  // Throws UsageError for an unknown name, or a board without a port.
  explicit Engine(Settings settings);

  [[nodiscard]] bool is(std::string_view name) const { return settings_.name == name; }

  // A session on a device of its own. The waveform's label and stage are those of `program`, or of this built-in one.
  [[nodiscard]] Session open(const Program& program) const;
  [[nodiscard]] Session open(std::string_view builtin = {}) const;

  // Runs a user's own program. On every engine, the model also runs it, and throws WordError if it relies on undefined
  // state or races with a transfer. A debugger needs the engine `iss`, and may end the run with Debugger::Stopped.
  Answer perform(Call& call, Session& session, Debugger* debugger = nullptr) const;

  // On a device of its own, and with no session, as that needs the parts that are in doubt. It tests all of a board's
  // memory.
  [[nodiscard]] selftest::Verdict test_device() const;

 private:
  [[nodiscard]] std::shared_ptr<Device> open_device(const Program& program) const;

  Settings settings_;
};

}  // namespace twistor::engine
