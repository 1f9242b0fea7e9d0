// Usage: write_options OUTPUT.py asm/NAME/main.s ...
// Run at the top of the source tree: writes each program's options as a TypedDict, with their help.
#include <fmt/format.h>

#include <cctype>
#include <span>

#include "assembler/assembler.hpp"
#include "files/output.hpp"

int main(int argc, char** argv) try {
  using namespace twistor;
  std::string text =
      "\"\"\"Written from the programs' signatures. Do not edit.\"\"\"\n\nfrom typing import TypedDict\n";
  for (const std::filesystem::path source : std::span(argv + 2, argv + argc)) {
    Signature options = assemble_file(source, {.include_path = {"asm"}}).signature;
    std::erase_if(options, [](const Parameter& each) { return each.kind != Parameter::Kind::kOption; });
    if (options.empty()) continue;
    std::string name = source.parent_path().filename();
    std::erase(name, '-');
    name.front() = static_cast<char>(std::toupper(name.front()));
    text +=
        fmt::format("\n\nclass {}Options(TypedDict, total=False):\n    \"\"\"\n{}\"\"\"\n\n", name, describe(options));
    for (const Parameter& each : options) {
      text += fmt::format("    {}: {} | None\n", each.name, each.is_real() ? "float" : each.is_flag() ? "bool" : "int");
    }
  }
  write_file(argv[1], text);
  return 0;
} catch (const std::exception& error) {
  fmt::print(stderr, "{}\n", error.what());
  return 1;
}
