#include "support/devices.hpp"

#include <map>

#include "assembler/assembler.hpp"
#include "support/paths.hpp"

namespace twistor::test {
namespace {

AssemblerOptions with_library(int side) { return {{.side = side}, {source_dir() + "/asm"}}; }

}  // namespace

const Program& library_program(const std::string& name, int side) {
  static std::map<std::pair<std::string, int>, Program> programs;
  if (!programs.contains({name, side})) {
    programs[{name, side}] = assemble_file(source_dir() + "/asm/" + name + "/main.s", with_library(side));
  }
  return programs.at({name, side});
}

Session session_on(Device& device, int side) {
  return Session(device, [side](std::string_view name) { return library_program(std::string(name), side); });
}

Program assemble_with_library(const std::string& text, int side) { return assemble_text(text, with_library(side)); }

}  // namespace twistor::test
