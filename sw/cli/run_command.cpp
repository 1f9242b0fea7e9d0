#include <fmt/format.h>

#include <algorithm>
#include <cerrno>
#include <cstdio>

#include "cli/buffers.hpp"
#include "cli/engine.hpp"
#include "cli/program_file.hpp"
#include "cli/subcommand.hpp"
#include "engine/debugger.hpp"
#include "files/input.hpp"

namespace twistor::cli {
namespace {

// A reader that has seen enough is no error, but a full disk is.
bool print_unless_closed(const std::string& lines) {
  if (std::fputs(lines.c_str(), stdout) >= 0 && std::fflush(stdout) == 0) return true;
  if (errno != EPIPE) flush_standard_output();
  return false;
}

class RunCommand {
 public:
  explicit RunCommand(Arguments& arguments)
      : file_(arguments),
        buffers_(arguments.group("Buffers and data")),
        debug_options_(declare_debugging(arguments.group("Debugging (these choose --engine iss)"))),
        engine_(arguments, "rtl|iss|board") {
    arguments.flag("--describe", describes_, "Print what the program takes and gives, and run nothing");
    engine_.declare_lock_step(arguments.group("Engine"));
  }

  void run() {
    for (const Option& option : debug_options_) engine_.require("iss", option);
    const engine::LoadedProgram loaded = file_.load();
    if (describes_) {
      if (loaded.program.signature.empty()) throw std::runtime_error("the program has no `.signature`");
      return write_file(kStandardStream, describe(loaded.program.signature));
    }
    check_names(loaded);
    engine::Call call = buffers_.call(loaded.program);
    const std::string name = input_name(file_.path());
    Progress line = debugs() ? Progress("", true) : engine_.progress(name);  // it would break into the trace
    const engine::Engine engine = engine_.configured(line);
    Session session = engine.open(loaded.program);
    const auto answer = debugs() ? debug(loaded, engine, call, session) : engine.perform(call, session);
    line.clear();
    if (!answer) return;
    engine_.finish(buffers_.files(call, *answer), stats_json(engine_.described({{{"program", name}}, session.spent})));
  }

 private:
  std::vector<Option> declare_debugging(Arguments arguments) {
    const auto into = [](std::vector<std::string>& texts) {
      return [&texts](const std::string& text) { texts.push_back(text); };
    };
    const auto read_pes = [this](const std::string& text) {
      for (const std::string_view pe : split(text, ',')) {
        debug_.trace_pes.push_back(static_cast<std::size_t>(parse_integer(pe, 0, INT32_MAX)));
      }
    };
    return {
        arguments.repeated({"--stop", "PLACE", "End the run before a LABEL or FILE:LINE; PLACE#3 is its third visit"},
                           into(debug_.stops)),
        arguments.repeated(
            {"--show", "WHAT[@PLACE]", "Print a name of the program, v3, v3.u, rr, acc, flags, t0, scalars or [s1+3]"},
            into(debug_.shows)),
        arguments.flag("--trace", debug_.trace, "Print each word with its cycle and source line"),
        arguments.text({"--trace-from", "PLACE", "Trace from here on, with the values written"}, debug_.trace_from),
        arguments.text({"--trace-to", "PLACE", "Trace up to here, with the values written"}, debug_.trace_to),
        arguments.once({"--trace-pes", "N,...", "Whose values those are"}, read_pes, "the first row"),
        arguments.flag("--profile", debug_.profile, "Print cycles and stalls by routine and line"),
    };
  }

  [[nodiscard]] bool debugs() const { return std::ranges::any_of(debug_options_, &Option::given); }

  void check_names(const engine::LoadedProgram& loaded) const {
    std::vector<std::filesystem::path> inputs = buffers_.inputs();
    inputs.insert(inputs.end(), loaded.report.files.begin(), loaded.report.files.end());
    if (std::ranges::count(inputs, kStandardStream) > 1) throw UsageError("only one input can be standard input");
    std::vector<Output> outputs = buffers_.outputs();
    if (debugs() || buffers_.prints_words()) outputs.push_back({kStandardStream, ""});
    engine_.check_files(outputs, inputs);
  }

  // Has no answer if it stops early.
  [[nodiscard]] std::optional<engine::Answer> debug(const engine::LoadedProgram& loaded, const engine::Engine& engine,
                                                    engine::Call& call, Session& session) const {
    const bool writes_files = !buffers_.outputs().empty() || engine_.writes_stats();
    engine::Debugger debugger(loaded, debug_, print_unless_closed);
    try {
      engine::Answer answer = engine.perform(call, session, &debugger);
      for (const std::string& place : debugger.unreached()) say(fmt::format("The run never reached {}.", place));
      return answer;
    } catch (const engine::Debugger::Stopped& stop) {
      if (writes_files || buffers_.prints_words()) say(fmt::format("No output is written, as {}.", stop.what()));
      return {};
    }
  }

  bool describes_ = false;
  ProgramFile file_;
  Buffers buffers_;
  engine::DebugOptions debug_;
  std::vector<Option> debug_options_;
  Engine engine_;
};

const Registration<RunCommand> kRun("run", "Run your own program, with files as its buffers");

}  // namespace
}  // namespace twistor::cli
