#include <unistd.h>

#include <algorithm>
#include <cctype>

#include "cli/outputs.hpp"
#include "cli/program_file.hpp"
#include "cli/subcommand.hpp"
#include "files/input.hpp"
#include "files/output.hpp"
#include "isa/names.hpp"
#include "isa/program_image.hpp"

namespace twistor::cli {
namespace {

class AsmCommand {
 public:
  explicit AsmCommand(Arguments& arguments) : source_(arguments) {
    arguments.path({"-o,--output", "FILE", "Write the program here, not to standard output"}, output_);
    arguments.path({"-l,--listing", "FILE", "Write each word's address, bits and source"}, listing_);
    arguments.text({"--c-array", "NAME", "Write C source that defines NAME for the driver, not an image"}, c_name_);
    arguments.path({"--header", "FILE", "Write the parameters, records and exported constants as a C header"}, header_);
    dump_ = source_.declare_dump(arguments);
  }

  void run() {
    const bool text_alone = (!listing_.empty() || !header_.empty() || dump_.given()) && c_name_.empty();
    if (output_.empty() && !text_alone) output_ = kStandardStream;
    if (output_ == kStandardStream && dump_.given()) throw UsageError("--dump prints, so name a file with -o");
    const engine::LoadedProgram loaded = source_.load();
    if (output_ == kStandardStream && c_name_.empty() && isatty(STDOUT_FILENO) != 0) {
      throw UsageError("the program assembles, but its image is binary: name a file with -o");
    }
    if (!listing_.empty() && !loaded.from_source) throw UsageError("--listing needs source, not a program image");
    if (!header_.empty() && (!loaded.from_source || !std::filesystem::is_regular_file(source_.path()))) {
      throw UsageError("--header needs a source file");
    }
    check_files(
        {{output_, c_name_.empty() ? ".img .bin" : ".c .h .inc"}, {listing_, ".lst .txt"}, {header_, ".h .hpp"}},
        loaded.report.files);

    std::vector<OutputFile> files;
    if (!output_.empty()) files.push_back({output_, encoded(loaded.program)});
    if (!listing_.empty()) files.push_back({listing_, loaded.report.listing});
    if (!header_.empty()) {
      files.push_back({header_, c_header(interface_of(source_.path(), source_.assembler_options()), header_prefix())});
    }
    write_files(files);
  }

 private:
  [[nodiscard]] std::string encoded(const Program& program) const {
    if (!c_name_.empty()) return write_program_c(program, c_name_);
    return write_program_image(engine::with_portable_names(program, source_.path(), source_.assembler_options()));
  }

  [[nodiscard]] std::string header_prefix() const {
    std::string prefix = c_name_.empty() ? source_.path().stem().string() : c_name_;
    std::ranges::replace_if(
        prefix, [](unsigned char letter) { return std::isalnum(letter) == 0; }, '_');
    return is_name(prefix) ? prefix : "program_" + prefix;
  }

  ProgramFile source_;
  std::filesystem::path output_;
  std::filesystem::path listing_;
  std::filesystem::path header_;
  std::string c_name_;
  Option dump_{nullptr};
};

const Registration<AsmCommand> kAsm("asm", "Assemble a program");

}  // namespace
}  // namespace twistor::cli
