// The options with which `asm`, `disasm` and `run` find and assemble a program.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "cli/arguments.hpp"
#include "engine/program_source.hpp"

namespace twistor::cli {

class ProgramFile {
 public:
  // Declares the options.
  explicit ProgramFile(Arguments& arguments);

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }

  [[nodiscard]] AssemblerOptions assembler_options() const;

  // Declares --dump.
  Option declare_dump(Arguments& arguments);

  // Throws UsageError if the options ask for what an image cannot be changed to.
  [[nodiscard]] engine::LoadedProgram load() const;

 private:
  struct Size {
    std::string name;
    int Geometry::*field;
    Option option;
  };

  void declare_size(Arguments arguments, const Label& label, int Geometry::*field, int least, int most);

  std::filesystem::path path_;
  AssemblerOptions options_;
  bool keeps_order_ = false;
  std::vector<Option> source_options_;
  std::vector<Size> sizes_;
};

}  // namespace twistor::cli
