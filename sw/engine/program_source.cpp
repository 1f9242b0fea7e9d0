#include "engine/program_source.hpp"

#include "files/input.hpp"
#include "isa/program_image.hpp"

namespace twistor::engine {
namespace {

namespace fs = std::filesystem;

void check_program_start(std::string_view start) {
  if (start.empty()) throw std::runtime_error("the file is empty");
  if (!is_program_image(start) && start.find('\0') != std::string_view::npos) {
    throw std::runtime_error("neither assembly source in UTF-8 nor a program image");
  }
}

// The assembler names a file as a folder and what the source wrote, so this needs no look at the disk.
std::string portable_name(const std::string& file, const std::vector<fs::path>& folders) {
  fs::path shortest = file;
  for (const fs::path& folder : folders) {
    const std::string prefix = folder / "";
    if (file.starts_with(prefix) && file.size() - prefix.size() < shortest.native().size()) {
      shortest = file.substr(prefix.size());
    }
  }
  return shortest.is_absolute() ? shortest.filename() : shortest.lexically_normal();
}

}  // namespace

LoadedProgram load_program(const fs::path& path, const AssemblerOptions& options) {
  LoadedProgram loaded;
  const std::string bytes = read_file(path, check_program_start);
  loaded.from_source = !is_program_image(bytes);
  if (loaded.from_source) {
    // A pipe cannot be read twice.
    const bool named = path != kStandardStream && fs::is_regular_file(path);
    loaded.program =
        named ? assemble_file(path, options, &loaded.report) : assemble_text(bytes, options, &loaded.report);
  } else {
    loaded.program = naming_input(path, [&] { return read_program_image(bytes); });
  }
  loaded.report.files.push_back(path);
  return loaded;
}

Program with_portable_names(Program program, const fs::path& path, const AssemblerOptions& options) {
  std::vector<fs::path> folders = options.include_path;
  folders.push_back(path.parent_path());
  for (SourceLine& line : program.lines) line.file = portable_name(line.file, folders);
  return program;
}

}  // namespace twistor::engine
