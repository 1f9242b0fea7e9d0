// Usage: embed_programs OUTPUT.cpp SIZES INCLUDE_FOLDER [FOLDER/main.s ...]
// SIZES are the fields of Geometry, as 8-2048-4096-16384-1024.
// Assembles each program, and writes the source that defines what isa/builtin.hpp declares.
#include <fmt/format.h>

#include <cstdio>
#include <filesystem>
#include <span>
#include <stdexcept>
#include <string>

#include "assembler/assembler.hpp"
#include "files/output.hpp"
#include "isa/program_image.hpp"

namespace {

// The statement that returns this program if its name is asked for.
std::string embedded_case(const std::filesystem::path& source, const twistor::AssemblerOptions& options) {
  constexpr std::size_t kBytesPerLine = 28;
  const std::string image = twistor::write_program_image(twistor::assemble_file(source, options));
  std::string literal;
  for (std::size_t start = 0; start < image.size(); start += kBytesPerLine) {
    literal += "\n      \"";
    for (const char byte : image.substr(start, kBytesPerLine)) {
      literal += fmt::format("\\{:03o}", static_cast<unsigned char>(byte));
    }
    literal += '"';
  }
  return fmt::format("  if (name == \"{}\") return read_program_image({{{},\n      {}}});\n",
                     source.parent_path().filename().string(), literal, image.size());
}

}  // namespace

int main(int argc, char** argv) try {
  const std::span arguments(argv, static_cast<std::size_t>(argc));
  if (arguments.size() < 4) throw std::runtime_error("usage: embed_programs OUTPUT SIZES INCLUDE_FOLDER [SOURCE...]");
  twistor::Geometry sizes;
  if (std::sscanf(arguments[2], "%d-%d-%d-%d-%d", &sizes.side, &sizes.local_words, &sizes.control_words,
                  &sizes.data_bytes, &sizes.table_words) != 5) {
    throw std::runtime_error(fmt::format("the side and the memories' sizes must be numbers, not {}", arguments[2]));
  }
  const twistor::AssemblerOptions options{sizes, {arguments[3]}};
  std::string cases;
  for (const char* source : arguments.subspan(4)) cases += embedded_case(source, options);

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
