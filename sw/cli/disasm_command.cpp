#include "assembler/assembler.hpp"
#include "cli/outputs.hpp"
#include "cli/program_file.hpp"
#include "cli/subcommand.hpp"
#include "files/input.hpp"
#include "files/output.hpp"

namespace twistor::cli {
namespace {

class DisasmCommand {
 public:
  explicit DisasmCommand(Arguments& arguments) : file_(arguments) {
    arguments.path({"-o,--output", "FILE", "Write the source here, not to standard output"}, output_);
  }

  void run() {
    const engine::LoadedProgram loaded = file_.load();
    check_files({{output_, ".s .inc"}}, loaded.report.files);
    write_file(output_, disassemble(loaded.program));
  }

 private:
  ProgramFile file_;
  std::filesystem::path output_ = kStandardStream;
};

const Registration<DisasmCommand> kDisasm("disasm", "Print a program as source, with its macros expanded");

}  // namespace
}  // namespace twistor::cli
