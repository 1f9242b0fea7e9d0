#include "cli/program_file.hpp"

#include <fmt/format.h>

#include <map>

#include "cli/subcommand.hpp"
#include "files/input.hpp"
#include "isa/builtin.hpp"
#include "isa/program_image.hpp"

namespace twistor::cli {
namespace {

// The build folder and an installation have the same layout.
std::filesystem::path microcode_library() {
  return std::filesystem::read_symlink("/proc/self/exe").parent_path().parent_path() / "share/twistor/asm";
}

void check_program_start(std::string_view start) {
  if (start.empty()) throw std::runtime_error("the file is empty");
  if (!is_program_image(start) && start.find('\0') != std::string_view::npos) {
    throw std::runtime_error("neither assembly source in UTF-8 nor a program image");
  }
}

std::uint32_t look_up(const std::map<std::string, std::uint32_t>& names, const std::string& name,
                      std::string_view kind) {
  if (const auto found = names.find(name); found != names.end()) return found->second;
  std::string known;
  for (const auto& entry : names) known += (known.empty() ? "" : ", ") + entry.first;
  throw UsageError(fmt::format("the program has no {} \"{}\"; it has {}", kind, name, known.empty() ? "none" : known));
}

}  // namespace

ProgramFile::ProgramFile(Arguments& arguments) : side_(std::to_string(built_geometry().side)) {
  arguments.path({"PROGRAM", "", "Assembly source or a program image; - is standard input"}, path_).required();
  arguments.paths({"-I,--include", "FOLDER", "Look for includes here, before the microcode library"}, include_path_);
  side_option_ = arguments.choice({"--side", "4|8|16", "The array to assemble for"}, side_);
}

LoadedProgram ProgramFile::load() const {
  AssemblerOptions options{.geometry = built_geometry(), .include_path = include_path_};
  options.geometry.side = std::stoi(side_);
  options.include_path.push_back(microcode_library());

  LoadedProgram loaded;
  const std::string bytes = read_file(path_, check_program_start);
  loaded.from_source = !is_program_image(bytes);
  if (loaded.from_source) {
    // A pipe cannot be read twice.
    const bool named = path_ != kStandardStream && std::filesystem::is_regular_file(path_);
    loaded.program =
        named ? assemble_file(path_, options, &loaded.report) : assemble_text(bytes, options, &loaded.report);
  } else {
    loaded.program = naming_input(path_, [&] { return read_program_image(bytes); });
  }
  loaded.report.files.push_back(path_);

  const int side = loaded.program.geometry.side;
  if (side_option_.given() && side != options.geometry.side) {
    throw UsageError(fmt::format("{} was assembled for side {}, not {}", input_name(path_), side, side_));
  }
  return loaded;
}

std::uint32_t text_address(const Program& program, const std::string& label) {
  return look_up(program.text_labels, label, "label");
}

std::uint32_t data_address(const Program& program, const std::string& label) {
  return look_up(program.data_labels, label, "data label");
}

int stage_number(const Program& program, const std::string& stage) {
  std::map<std::string, std::uint32_t> numbers;
  for (std::uint32_t number = 0; number < program.stages.size(); ++number) numbers[program.stages[number]] = number;
  return static_cast<int>(look_up(numbers, stage, "stage"));
}

}  // namespace twistor::cli
