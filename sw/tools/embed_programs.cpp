// Usage: embed_programs OUTPUT.cpp SIZES INCLUDE_FOLDER [FOLDER/main.s ...]
// SIZES are the fields of Geometry, as 8-2048-4096-16384-1024.
// Assembles each program, and writes the source that defines what isa/builtin.hpp declares. A program that needs other
// sizes is left out, and says which when it is asked for.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <array>
#include <cstdio>
#include <filesystem>
#include <span>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

#include "assembler/assembler.hpp"
#include "files/output.hpp"
#include "isa/program_image.hpp"

namespace {

using twistor::Geometry;

bool assembles(const std::filesystem::path& source, const twistor::AssemblerOptions& options) try {
  twistor::assemble_file(source, options);
  return true;
} catch (const twistor::AssemblyError&) {
  return false;
}

// From the default memories, each moves towards the core's for as long as the program still assembles. Throws
// AssemblyError if the default ones do not serve either, as the fault is then the program's.
std::string needs_of(const std::filesystem::path& source, twistor::AssemblerOptions options) {
  constexpr std::array kMemories{
      std::pair{"LOCAL_WORDS", &Geometry::local_words}, std::pair{"CONTROL_WORDS", &Geometry::control_words},
      std::pair{"DATA_BYTES", &Geometry::data_bytes}, std::pair{"TABLE_WORDS", &Geometry::table_words}};
  const Geometry core = std::exchange(options.geometry, {.side = options.geometry.side});
  twistor::assemble_file(source, options);

  std::vector<std::string> needs;
  for (const auto& [name, memory] : kMemories) {
    int& size = options.geometry.*memory;
    const int usual = std::exchange(size, core.*memory);
    while (size != usual && !assembles(source, options)) size = size < usual ? size * 2 : size / 2;
    if (size != core.*memory) needs.push_back(fmt::format("{}={}, not {}", name, size, core.*memory));
  }
  return fmt::format("{}", fmt::join(needs, ", and "));
}

// The statement that runs when this program is asked for.
std::string statement_for(const std::filesystem::path& source, const twistor::AssemblerOptions& options) try {
  const std::string image = twistor::write_program_image(twistor::assemble_file(source, options));
  const std::vector<unsigned char> bytes(image.begin(), image.end());
  return fmt::format(R"(return read_program_image({{"\{:o}", {}}});)", fmt::join(bytes, "\\"), bytes.size());
} catch (const twistor::AssemblyError&) {
  const std::string message = fmt::format("the program '{}' needs a core built with {}",
                                          source.parent_path().filename().string(), needs_of(source, options));
  fmt::print(stderr, "Left out: {}\n", message);
  return fmt::format("throw std::runtime_error(\"{}\");", message);
}

}  // namespace

int main(int argc, char** argv) try {
  const std::span arguments(argv, static_cast<std::size_t>(argc));
  if (arguments.size() < 4) throw std::runtime_error("usage: embed_programs OUTPUT SIZES INCLUDE_FOLDER [SOURCE...]");
  Geometry sizes;
  if (std::sscanf(arguments[2], "%d-%d-%d-%d-%d", &sizes.side, &sizes.local_words, &sizes.control_words,
                  &sizes.data_bytes, &sizes.table_words) != 5) {
    throw std::runtime_error(fmt::format("the side and the memories' sizes must be numbers, not {}", arguments[2]));
  }
  const twistor::AssemblerOptions options{sizes, {arguments[3]}};
  std::string cases;
  for (const std::filesystem::path source : arguments.subspan(4)) {
    cases += fmt::format("  if (name == \"{}\") {}\n", source.parent_path().filename().string(),
                         statement_for(source, options));
  }

  twistor::write_file(arguments[1], fmt::format(R"(// Written by embed_programs. Do not edit.
#include <stdexcept>
#include <string>

#include "isa/builtin.hpp"
#include "isa/program_image.hpp"

namespace twistor {{

Geometry built_geometry() {{ return {{{}, {}, {}, {}, {}}}; }}

Program builtin_program(std::string_view name) {{
{}  throw std::runtime_error("there is no built-in program '" + std::string(name) + "'");
}}

}}  // namespace twistor
)",
                                                sizes.side, sizes.local_words, sizes.control_words, sizes.data_bytes,
                                                sizes.table_words, cases));
  return 0;
} catch (const std::exception& error) {
  fmt::print(stderr, "{}\n", error.what());
  return 1;
}
