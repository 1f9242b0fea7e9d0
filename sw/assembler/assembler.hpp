// The assembler. docs/program/assembler.md describes its language.
#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <map>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "assembler/interface.hpp"
#include "isa/geometry.hpp"
#include "isa/program.hpp"

namespace twistor {

struct AssemblerOptions {
  Geometry geometry = {};
  std::vector<std::filesystem::path> include_path = {};
  std::int64_t step_limit = 50'000'000;                     // ends a runaway expansion; a step is about one operator
  std::map<std::string, double, std::less<>> defines = {};  // constants, which take the place of the source's own
  bool schedules = true;  // if not, procedures keep their order, with a word for each instruction

  // Source text by name, which `.link` and `.include` take before any file.
  std::map<std::string, std::string, std::less<>> sources = {};

  // `dump` is given the procedures as text whenever the compiler has run this pass.
  std::string dump_after = {};
  std::function<void(const std::string& text)> dump = {};
};

// The compiler's passes, in their order.
std::vector<std::string_view> compiler_passes();

// what() is "file:line:column: error: cause", the line with a caret, and the macros and includes that led there.
class AssemblyError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

struct AssemblyReport {
  std::string listing;                       // address, bits and source of each word and datum, then the loops
  std::vector<std::filesystem::path> files;  // all that were read, includes too
};

// Both throw AssemblyError for a mistake in the source, and std::runtime_error if `path` cannot be read.
Program assemble_file(const std::filesystem::path& path, const AssemblerOptions& options = {},
                      AssemblyReport* report = nullptr);

// The text is called <text> in messages, and finds includes only along the include path.
Program assemble_text(std::string_view text, const AssemblerOptions& options = {}, AssemblyReport* report = nullptr);

// The program's parameters, records and exported constants. It compiles no procedure.
assembly::Interface interface_of(const std::filesystem::path& path, const AssemblerOptions& options = {});

// A word that no instruction spells exactly becomes `.raw`, with what it does in a comment.
// One line, for the word at this byte address. Targets and stages are numbers.
std::string disassemble(const Word& word, std::uint32_t address = 0);

// Source that assembles to the same words, data, labels and stages. Targets that have no label get one.
std::string disassemble(const Program& program);

}  // namespace twistor
