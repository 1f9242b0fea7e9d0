// The assembler. docs/assembler.md describes its language.
#pragma once

#include <cstdint>
#include <filesystem>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "isa/geometry.hpp"
#include "isa/program.hpp"

namespace twistor {

struct AssemblerOptions {
  Geometry geometry = {};
  std::vector<std::filesystem::path> include_path = {};
  std::int64_t step_limit = 50'000'000;  // ends a runaway expansion; a step is about one operator
};

// what() is "file:line:column: error: cause", the line with a caret, and the macros and includes that led there.
class AssemblyError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

struct AssemblyReport {
  std::string listing;                       // address, bits and source of each word and datum
  std::vector<std::filesystem::path> files;  // all that were read, includes too
};

// Both throw AssemblyError for a mistake in the source, and std::runtime_error if `path` cannot be read.
Program assemble_file(const std::filesystem::path& path, const AssemblerOptions& options = {},
                      AssemblyReport* report = nullptr);

// The text is called <text> in messages, and finds includes only along the include path.
Program assemble_text(std::string_view text, const AssemblerOptions& options = {}, AssemblyReport* report = nullptr);

}  // namespace twistor
