#include "engine/debugger.hpp"

#include <fmt/format.h>

#include <fstream>
#include <numeric>

#include "assembler/assembler.hpp"
#include "device/processor.hpp"
#include "device/usage_error.hpp"
#include "engine/numbers.hpp"
#include "engine/places.hpp"

namespace twistor::engine {
namespace {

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

Debugger::Trigger::Trigger(const Program& program, const std::string& text)
    : text_(text), addresses_(addresses_of(program, text.substr(0, text.rfind('#')))) {
  const std::size_t sign = text.rfind('#');
  if (sign != std::string::npos) wanted_visit_ = parse_integer(text.substr(sign + 1), 1, INT64_MAX);
}

bool Debugger::Trigger::fires(std::uint32_t pc) {
  return addresses_.contains(pc) && (++visits_ == wanted_visit_ || wanted_visit_ == 0);
}

Debugger::Debugger(const LoadedProgram& loaded, const DebugOptions& options, Print print)
    : loaded_(&loaded),
      print_(std::move(print)),
      traces_all_(options.trace),
      is_in_range_(options.trace_from.empty() && !options.trace_to.empty()),
      trace_pes_(options.trace_pes),
      profile_(options.profile) {
  const Program& program = loaded.program;
  for (const std::string& text : options.shows) {
    const std::size_t sign = text.find('@');
    View view = make_view(program, text.substr(0, sign));
    if (sign == std::string::npos) {
      final_views_.push_back(std::move(view));
    } else {
      placed_views_.emplace_back(Trigger(program, text.substr(sign + 1)), std::move(view));
    }
  }
  for (const std::string& text : options.stops) stops_.emplace_back(program, text);
  if (!options.trace_from.empty()) trace_from_.emplace(program, options.trace_from);
  if (!options.trace_to.empty()) trace_to_.emplace(program, options.trace_to);
  if (trace_from_ || trace_to_) traces_all_ = false;

  if (trace_pes_.empty()) {
    trace_pes_.resize(static_cast<std::size_t>(program.geometry.side));
    std::iota(trace_pes_.begin(), trace_pes_.end(), 0);
  }
  for (const std::size_t pe : trace_pes_) {
    if (std::cmp_greater_equal(pe, program.geometry.pes())) throw UsageError(fmt::format("there is no PE {}", pe));
  }
}

void Debugger::watch(CheckedDevice& device) {
  device.observe({[this, &device](std::uint32_t pc) { before_word(device, pc); },
                  [this, &device](std::uint32_t pc, const iss::DecodedWord& word) { after_word(device, pc, word); }});
}

void Debugger::before_word(const CheckedDevice& device, std::uint32_t pc) {
  if (trace_to_ && trace_to_->fires(pc)) is_in_range_ = false;
  if (trace_from_ && trace_from_->fires(pc)) is_in_range_ = true;
  for (auto& [trigger, view] : placed_views_) {
    if (trigger.fires(pc)) show(view, device, trigger.text());
  }
  for (Trigger& stop : stops_) {
    if (!stop.fires(pc)) continue;
    const std::string position = source_position(loaded_->program, pc);
    print(fmt::format("Stopped before {}  {}\n", position, source_text(pc)));
    if (final_views_.empty()) {
      final_views_.push_back(make_view(loaded_->program, loaded_->program.values.empty() ? "scalars" : "values"));
    }
    conclude(device, stop.text());
    throw Stopped(fmt::format("the run stopped at {}", position));
  }
}

void Debugger::after_word(const CheckedDevice& device, std::uint32_t pc, const iss::DecodedWord& word) {
  if (!is_read_ || (!traces_all_ && !is_in_range_)) return;
  print(fmt::format("{:>8}  {:04x}  {:<24}  {}\n{}", device.model().run().timing().cycles(), pc,
                    source_position(loaded_->program, pc), source_text(pc),
                    is_in_range_ ? written_values(loaded_->program, device, word, trace_pes_) : ""));
}

void Debugger::show(const View& view, const CheckedDevice& device, const std::string& where) {
  if (is_read_) print(view(device, fmt::format("at {}, cycle {}", where, device.model().run().timing().cycles())));
}

void Debugger::conclude(const CheckedDevice& device, const std::string& where) {
  for (const View& view : final_views_) show(view, device, where);
  if (profile_) print(iss::format_profile(device.model().profile(), loaded_->program));
}

std::vector<std::string> Debugger::unreached() const {
  std::vector<std::string> places;
  const auto note = [&](const Trigger& trigger) {
    if (!trigger.has_fired()) places.push_back(trigger.text());
  };
  for (const auto& entry : placed_views_) note(entry.first);
  for (const Trigger& stop : stops_) note(stop);
  if (trace_from_) note(*trace_from_);
  return places;
}

// An image's sources may have changed since it was assembled, so its words are disassembled.
std::string Debugger::source_text(std::uint32_t pc) {
  const Program& program = loaded_->program;
  const std::size_t index = pc / kWordBytes;
  if (index >= program.text.size()) return "(past the program's end)";
  if (loaded_->from_source) {
    const SourceLine& source = program.lines.at(index);
    if (!source_lines_.contains(source.file)) source_lines_[source.file] = lines_of(source.file);
    const std::vector<std::string>& lines = source_lines_[source.file];
    const auto line = static_cast<std::size_t>(source.line - 1);
    if (line < lines.size()) return lines[line];
  }
  return disassemble(program.text[index], pc);
}

}  // namespace twistor::engine
