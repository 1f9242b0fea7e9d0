// A user's own program, as `asm`, `disasm` and `run` find it.
#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

#include "assembler/assembler.hpp"
#include "cli/arguments.hpp"

namespace twistor::cli {

struct LoadedProgram {
  Program program;
  AssemblyReport report;  // an image has no listing, and is its only file
  bool from_source = false;
};

class ProgramFile {
 public:
  // Declares the file's name, -I and --side.
  explicit ProgramFile(Arguments& arguments);

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }

  // Reads an image or assembles a source, told apart by content.
  [[nodiscard]] LoadedProgram load() const;

 private:
  std::filesystem::path path_;
  std::vector<std::filesystem::path> include_path_;
  std::string side_;
  Option side_option_{nullptr};
};

// Each throws UsageError, listing the names that the program does have.
std::uint32_t text_address(const Program& program, const std::string& label);
std::uint32_t data_address(const Program& program, const std::string& label);
int stage_number(const Program& program, const std::string& stage);

}  // namespace twistor::cli
