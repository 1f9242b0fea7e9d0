// Usage: write_layouts [--check] asm/NAME/main.s ...
// Run at the top of the source tree: writes sw/driver/twistor_NAME_layout.h for each program that declares an
// interface, or with --check fails if one is stale.
#include <fmt/format.h>

#include <algorithm>
#include <cstdio>
#include <filesystem>
#include <fstream>
#include <iterator>
#include <span>
#include <stdexcept>
#include <string>

#include "assembler/assembler.hpp"

namespace {

void write_layout(const std::filesystem::path& source, bool check_only) {
  std::string prefix = "twistor_" + source.parent_path().filename().string();
  std::ranges::replace(prefix, '-', '_');
  const auto header_at = [&](int side) { return twistor::interface_header(source, prefix, {{.side = side}, {"asm"}}); };
  const std::string header = header_at(8);
  if (header.find("struct") == std::string::npos) return;
  if (header != header_at(4)) {
    throw std::runtime_error(source.string() + ": one header serves all arrays, so it cannot depend on SIDE");
  }
  const std::string path = fmt::format("sw/driver/{}_layout.h", prefix);
  std::ifstream old(path);
  if (std::string(std::istreambuf_iterator<char>(old), {}) == header) return;
  if (check_only) throw std::runtime_error(path + " is stale: run `make generate`");
  if (!(std::ofstream(path) << header << std::flush)) throw std::runtime_error("cannot write " + path);
  fmt::print("wrote {}\n", path);
}

}  // namespace

int main(int argc, char** argv) try {
  const std::span arguments(argv + 1, argv + argc);
  const bool check_only = !arguments.empty() && std::string_view(arguments.front()) == "--check";
  for (const char* source : arguments.subspan(check_only ? 1 : 0)) write_layout(source, check_only);
  return 0;
} catch (const std::exception& error) {
  fmt::print(stderr, "{}\n", error.what());
  return 1;
}
