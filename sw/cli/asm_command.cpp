#include <unistd.h>

#include "cli/outputs.hpp"
#include "cli/program_file.hpp"
#include "cli/subcommand.hpp"
#include "files/input.hpp"
#include "files/output.hpp"
#include "isa/program_image.hpp"

namespace twistor::cli {
namespace {

class AsmCommand : public Subcommand {
 public:
  explicit AsmCommand(Arguments& arguments) : source_(arguments) {
    arguments.path({"-o,--output", "FILE", "Write the program here, not to standard output"}, output_);
    arguments.path({"-l,--listing", "FILE", "Write each word's address, bits and source"}, listing_);
    arguments.text({"--c-array", "NAME", "Write C source that defines NAME for the driver, not an image"}, c_name_);
  }

  void run() override {
    const engine::LoadedProgram loaded = source_.load();
    const bool listing_alone = !listing_.empty() && c_name_.empty();
    if (output_.empty() && !listing_alone) output_ = kStandardStream;
    if (output_ == kStandardStream && c_name_.empty() && isatty(STDOUT_FILENO) != 0) {
      throw UsageError("the program assembles, but its image is binary: name a file with -o");
    }
    if (!listing_.empty() && !loaded.from_source) throw UsageError("--listing needs source, not a program image");
    check_files({{output_, c_name_.empty() ? ".img .bin" : ".c .h .inc"}, {listing_, ".lst .txt"}},
                loaded.report.files);

    std::vector<OutputFile> files;
    if (!output_.empty()) files.push_back({output_, encoded(loaded.program)});
    if (!listing_.empty()) files.push_back({listing_, loaded.report.listing});
    write_files(files);
  }

 private:
  [[nodiscard]] std::string encoded(const Program& program) const {
    return c_name_.empty() ? write_program_image(source_.portable(program)) : write_program_c(program, c_name_);
  }

  ProgramFile source_;
  std::filesystem::path output_;
  std::filesystem::path listing_;
  std::string c_name_;
};

const Registration<AsmCommand> kAsm("asm", "Assemble a program");

}  // namespace
}  // namespace twistor::cli
