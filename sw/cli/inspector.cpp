#include "cli/inspector.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstdio>
#include <fstream>

#include "assembler/disassembler.hpp"
#include "device/processor.hpp"
#include "files/output.hpp"
#include "iss/iss_device.hpp"

namespace twistor::cli {
namespace {

constexpr std::uint32_t kWordBytes = 4;

bool is_pe_register(const std::string& name) {
  for (int number = 0; number < kRegisters; ++number) {
    if (name == fmt::format("v{}", number)) return true;
  }
  return name == "rr" || name == "acc";
}

std::int64_t register_value(const iss::PeArray& array, const std::string& name, bool is_unsigned, std::size_t pe) {
  if (name == "acc") return array.acc(pe);
  const std::uint16_t word = name == "rr" ? array.rr()[pe] : array.reg(std::stoi(name.substr(1)))[pe];
  return is_unsigned ? std::int64_t{word} : std::int64_t{static_cast<std::int16_t>(word)};
}

// A file that cannot be read again, such as a pipe, has none.
std::vector<std::string> lines_of(const std::string& file) {
  std::vector<std::string> lines;
  if (!std::filesystem::is_regular_file(file)) return lines;
  std::ifstream stream(file);
  for (std::string line; std::getline(stream, line);) {
    line.erase(line.find_last_not_of(" \t\r") + 1);
    lines.push_back(line.erase(0, line.find_first_not_of(" \t")));
  }
  return lines;
}

}  // namespace

Inspector::Inspector(Arguments arguments)
    : options_{
          arguments.flag("--trace", trace_, "Print each word with its cycle and source line"),
          arguments.repeated({"--show", "REGISTER[@LABEL]", "Print v0..v31, rr or acc as a grid; v3.u is unsigned"},
                             [this](const std::string& text) { views_.push_back(parse_view(text)); }),
          arguments.flag("--profile", profile_, "Print cycles and stalls by routine and line")} {}

Inspector::View Inspector::parse_view(const std::string& text) {
  const std::size_t sign = text.find('@');
  std::string name = text.substr(0, sign);
  const bool is_unsigned = name != "acc.u" && name.ends_with(".u");
  if (is_unsigned) name.resize(name.size() - 2);
  if (!is_pe_register(name) || text.ends_with('@')) {
    throw std::invalid_argument(fmt::format("\"{}\" is not like v3, v3.u, rr, acc or v3@label", text));
  }
  return {name, is_unsigned, sign == std::string::npos ? "" : text.substr(sign + 1)};
}

void Inspector::watch(IssDevice& device, const LoadedProgram& loaded) {
  for (View& view : views_) {
    if (!view.label.empty()) view.address = text_address(loaded.program, view.label);
  }
  device.observe([this, &device, &loaded](std::uint32_t pc, const iss::DecodedWord& /*word*/) {
    if (trace_) print_trace_line(device, loaded, pc);
    for (const View& view : views_) {
      const bool arrived = !view.label.empty() && device.is_busy() && device.run().cu().pc() == view.address;
      if (arrived) print_grid(view, device, loaded.program.geometry.side);
    }
  });
}

void Inspector::conclude(const IssDevice& device, const Program& program) const {
  for (const View& view : views_) {
    if (view.label.empty()) print_grid(view, device, program.geometry.side);
  }
  if (profile_) fmt::print("{}", iss::format_profile(device.profile(), program));
  flush_standard_output();
}

void Inspector::print_grid(const View& view, const IssDevice& device, int side) {
  const auto columns = static_cast<std::size_t>(side);
  std::vector<std::string> cells;
  std::size_t width = 0;
  for (std::size_t pe = 0; pe < columns * columns; ++pe) {
    cells.push_back(std::to_string(register_value(device.run().array(), view.name, view.is_unsigned, pe)));
    width = std::max(width, cells.back().size());
  }
  fmt::print("{} at {}, cycle {}:\n", view.name, view.label.empty() ? "the end" : view.label,
             device.run().timing().cycles());
  for (std::size_t pe = 0; pe < cells.size(); ++pe) {
    fmt::print("  {:>{}}{}", cells[pe], width, (pe + 1) % columns == 0 ? "\n" : "");
  }
}

void Inspector::print_trace_line(const IssDevice& device, const LoadedProgram& loaded, std::uint32_t pc) {
  fmt::print("{:>8}  {:04x}  {:<24}  {}\n", device.run().timing().cycles(), pc, source_position(loaded.program, pc),
             source_text(loaded, pc));
}

// An image's sources may have changed since it was assembled, so its words are disassembled.
std::string Inspector::source_text(const LoadedProgram& loaded, std::uint32_t pc) {
  const Program& program = loaded.program;
  const std::size_t index = pc / kWordBytes;
  if (index >= program.text.size()) return "(past the program's end)";
  if (loaded.from_source) {
    const SourceLine& source = program.lines.at(index);
    if (!source_lines_.contains(source.file)) source_lines_[source.file] = lines_of(source.file);
    const std::vector<std::string>& lines = source_lines_[source.file];
    const auto line = static_cast<std::size_t>(source.line - 1);
    if (line < lines.size()) return lines[line];
  }
  return disassemble(program.text[index], pc);
}

}  // namespace twistor::cli
