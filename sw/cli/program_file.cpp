#include "cli/program_file.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <bit>

#include "cli/subcommand.hpp"
#include "files/input.hpp"
#include "isa/builtin.hpp"
#include "isa/names.hpp"

namespace twistor::cli {

ProgramFile::ProgramFile(Arguments& arguments) : options_{.geometry = built_geometry()} {
  arguments.path({"PROGRAM", "", "Assembly source or a program image; - is standard input"}, path_).required();
  arguments.paths({"-I,--include", "FOLDER", "Look for includes here, before the microcode library"},
                  options_.include_path);
  const auto define = [this](const std::string& text) {
    const std::size_t sign = text.find('=');
    const std::string name = text.substr(0, sign);
    if (!is_name(name)) throw std::invalid_argument(fmt::format("\"{}\" is not like NAME=VALUE", text));
    const std::string value = sign == std::string::npos ? "1" : text.substr(sign + 1);
    constexpr std::int64_t kLargestExact = std::int64_t{1} << 53;
    options_.defines[name] = value.starts_with("0x") ? static_cast<double>(parse_integer(value, 0, kLargestExact))
                                                     : parse_real(value, -0x1p53, 0x1p53);
  };
  source_options_ = {
      arguments.repeated({"-D,--define", "NAME=VALUE", "Set a constant, in place of the source's own value"}, define),
      arguments.flag("--no-schedule", keeps_order_, "Keep the order of procedures, with a word for each instruction")};
  const Arguments sizes = arguments.group("The core to assemble for");
  declare_size(sizes, {"--side", "4|8|16", "PEs along one side"}, &Geometry::side, 4, 16);
  declare_size(sizes, {"--local-words", "N", "Each PE's local memory"}, &Geometry::local_words, 2, 1 << 16);
  declare_size(sizes, {"--control-words", "N", "Control memory"}, &Geometry::control_words, 2, 1 << 14);
  declare_size(sizes, {"--data-bytes", "N", "Data memory"}, &Geometry::data_bytes, 4, 1 << 18);
  declare_size(sizes, {"--table-words", "N", "Each row's look-up table"}, &Geometry::table_words, 2, 1 << 16);
}

void ProgramFile::declare_size(Arguments arguments, const Label& label, int Geometry::*field, int least, int most) {
  const auto read = [this, field, least, most](const std::string& text) {
    const auto size = static_cast<unsigned>(parse_integer(text, least, most));
    if (!std::has_single_bit(size)) throw std::invalid_argument(fmt::format("{} is not a power of two", size));
    options_.geometry.*field = static_cast<int>(size);
  };
  sizes_.push_back(
      {label.names.substr(2), field, arguments.once(label, read, std::to_string(options_.geometry.*field))});
}

Option ProgramFile::declare_dump(Arguments& arguments) {
  const auto read = [this](const std::string& pass) {
    if (std::ranges::count(compiler_passes(), pass) == 0) {
      throw std::invalid_argument(fmt::format("the compiler's passes are {}", fmt::join(compiler_passes(), ", ")));
    }
    options_.dump_after = pass;
    options_.dump = [](const std::string& text) { fmt::print("{}", text); };
  };
  return source_options_.emplace_back(
      arguments.once({"--dump", "PASS", "Print the procedures as this pass of the compiler leaves them"}, read));
}

// The build folder and an installation have the same layout.
AssemblerOptions ProgramFile::assembler_options() const {
  AssemblerOptions options = options_;
  options.schedules = !keeps_order_;
  const std::filesystem::path command = std::filesystem::read_symlink("/proc/self/exe");
  options.include_path.push_back(command.parent_path().parent_path() / "share/twistor/asm");
  return options;
}

engine::LoadedProgram ProgramFile::load() const {
  engine::LoadedProgram loaded = engine::load_program(path_, assembler_options());
  for (const Option& option : source_options_) {
    if (option.given() && !loaded.from_source) {
      throw UsageError(fmt::format("{} needs source, not a program image", option.name()));
    }
  }
  for (const Size& size : sizes_) {
    const int found = loaded.program.geometry.*size.field;
    const int wanted = options_.geometry.*size.field;
    if (size.option.given() && found != wanted) {
      throw UsageError(fmt::format("{} was assembled for {} {}, not {}", input_name(path_), size.name, found, wanted));
    }
  }
  return loaded;
}

}  // namespace twistor::cli
