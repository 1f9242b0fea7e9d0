#include <algorithm>

#include "cli/buffers.hpp"
#include "cli/engine.hpp"
#include "cli/inspector.hpp"
#include "cli/program_file.hpp"
#include "cli/subcommand.hpp"
#include "files/input.hpp"
#include "iss/iss_device.hpp"

namespace twistor::cli {
namespace {

class RunCommand : public Subcommand {
 public:
  explicit RunCommand(Arguments& arguments)
      : file_(arguments),
        buffers_(arguments.group("Buffers and data")),
        inspector_(arguments.group("Looking inside (these choose --engine iss)")),
        engine_(arguments, "rtl|iss|board") {
    engine_.declare_lock_step(arguments.group("Engine"));
  }

  void run() override {
    for (const Option& option : inspector_.options()) engine_.require("iss", option);
    const LoadedProgram loaded = file_.load();
    check_files(loaded);
    buffers_.prepare(loaded.program);

    std::vector<OutputFile> files;
    const Engine::Work work = [&](Processor& processor, const RunOptions& options) {
      processor.load(loaded.program);
      buffers_.send(loaded.program, processor);
      RunStats stats = processor.run(options);
      files = buffers_.receive(processor);
      return stats;
    };
    const std::string name = input_name(file_.path());
    const RunStats run = inspector_.wanted() ? run_inspected(loaded, work) : engine_.run(loaded.program, name, work);
    engine_.finish(std::move(files), stats_json(engine_.described({{{"program", name}}, run})));
  }

 private:
  void check_files(const LoadedProgram& loaded) const {
    std::vector<std::filesystem::path> inputs = buffers_.inputs();
    inputs.insert(inputs.end(), loaded.report.files.begin(), loaded.report.files.end());
    if (std::ranges::count(inputs, kStandardStream) > 1) throw UsageError("only one input can be standard input");
    std::vector<std::filesystem::path> outputs = buffers_.outputs();
    if (inspector_.wanted() || buffers_.prints_words()) outputs.emplace_back(kStandardStream);
    engine_.check(outputs, inputs);
  }

  // A progress line would break into the trace, so there is none.
  RunStats run_inspected(const LoadedProgram& loaded, const Engine::Work& work) {
    IssDevice device(loaded.program.geometry);
    inspector_.watch(device, loaded);
    Processor processor(device);
    try {
      RunStats stats = work(processor, engine_.run_options());
      inspector_.conclude(device, loaded.program);
      return stats;
    } catch (const FaultError&) {
      inspector_.conclude(device, loaded.program);
      throw;
    }
  }

  ProgramFile file_;
  Buffers buffers_;
  Inspector inspector_;
  Engine engine_;
};

const Registration<RunCommand> kRun("run", "Run your own program, with files as its buffers");

}  // namespace
}  // namespace twistor::cli
