// Usage: generate [--check] asm/NAME/main.s ...
// Run at the top of the source tree: rewrites the generated files, or with --check fails if one is stale.
#include <fmt/format.h>

#include <algorithm>
#include <cstdio>
#include <map>
#include <span>
#include <sstream>
#include <stdexcept>

#include "assembler/assembler.hpp"
#include "files/input.hpp"
#include "files/output.hpp"
#include "tools/generate/generate.hpp"

namespace {

using twistor::read_file;

// FuseSoC cannot read a file list, so its core file has a copy.
std::string with_file_list(std::string core, const std::string& list) {
  constexpr std::string_view kOpening = "# generated from rtl/files.f\n";
  std::istringstream names(list);
  std::string entries;
  for (std::string name; names >> name;) entries += fmt::format("      - {}\n", name);
  const std::size_t start = core.find(kOpening) + kOpening.size();
  return core.replace(start, core.find("    file_type", start) - start, entries);
}

void update(const std::string& path, const std::string& text, bool check_only) {
  if (std::filesystem::exists(path) && read_file(path) == text) return;
  if (check_only) throw std::runtime_error(path + " is stale: run `make generate`");
  twistor::write_file(path, text);
  fmt::print("wrote {}\n", path);
}

// Without the records that only its work buffers hold, which are the program's own.
std::string header_for(const std::filesystem::path& source, const std::string& prefix, int side) {
  auto interface = twistor::interface_of(source, {{.side = side}, {"asm"}});
  std::map<std::string, bool> is_own;
  for (const twistor::Parameter& each : interface.signature) {
    is_own.try_emplace(each.type, true).first->second &= each.kind == twistor::Parameter::Kind::kWork;
  }
  // The driver is not given these programs, and a session needs neither a struct of their arguments nor its functions.
  const std::string program = source.parent_path().filename();
  const bool is_for_sessions = program == "crop-resize" || program == "dic" || program == "phase";
  is_own["parameters"] = is_for_sessions;
  std::erase_if(interface.layouts, [&](const auto& record) { return is_own[record.name]; });
  // The hosts of these fill in the struct by rules of their own.
  return c_header(interface, prefix, !is_for_sessions && program != "find" && program != "mpeg2");
}

// For a program that declares an interface.
void update_layout(const std::filesystem::path& source, bool check_only) {
  std::string prefix = "twistor_" + source.parent_path().filename().string();
  std::ranges::replace(prefix, '-', '_');
  const std::string header = header_for(source, prefix, 8);
  if (header.find("struct") == std::string::npos) return;
  if (header != header_for(source, prefix, 4)) {
    throw std::runtime_error(source.string() + ": one header serves all arrays, so it cannot depend on SIDE");
  }
  update(fmt::format("sw/driver/{}_layout.h", prefix), header, check_only);
}

}  // namespace

int main(int argc, char** argv) try {
  const std::span arguments(argv + 1, argv + argc);
  const bool check_only = !arguments.empty() && std::string_view(arguments.front()) == "--check";
  update("rtl/tw_isa_pkg.sv", twistor::systemverilog_package(), check_only);
  update("rtl/video/tw_video_pkg.sv", twistor::video_package(), check_only);
  update("sw/driver/twistor_registers.h", twistor::c_register_header(), check_only);
  update("twistor.core", with_file_list(read_file("twistor.core"), read_file("rtl/files.f")), check_only);
  for (const char* page :
       {"docs/internals/encodings.md", "docs/integrate/host-interface.md", "docs/integrate/video.md"}) {
    update(page, twistor::with_current_tables(read_file(page)), check_only);
  }
  for (const char* source : arguments.subspan(check_only ? 1 : 0)) update_layout(source, check_only);
  return 0;
} catch (const std::exception& error) {
  fmt::print(stderr, "generate: {}\n", error.what());
  return 1;
}
