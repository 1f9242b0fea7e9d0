#include "engine/places.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <filesystem>
#include <map>

#include "device/usage_error.hpp"
#include "engine/numbers.hpp"
#include "isa/scalar_op.hpp"

namespace twistor::engine {
namespace {

template <typename Map>
[[noreturn]] void lacks(std::string_view kind, const std::string& name, const Map& known) {
  std::set<std::string> names;
  for (const auto& entry : known) names.insert(entry.first);
  throw UsageError(fmt::format("the program has no {} \"{}\"; it has {}{}", kind, name, fmt::join(names, ", "),
                               names.empty() ? "none" : ""));
}

std::uint32_t look_up(const std::map<std::string, std::uint32_t>& names, const std::string& name,
                      std::string_view kind) {
  if (!names.contains(name)) lacks(kind, name, names);
  return names.at(name);
}

// Either may have more of the folders, since an image keeps only short names.
bool names_same_file(const std::filesystem::path& one, const std::filesystem::path& other) {
  const std::string first = '/' + one.lexically_normal().relative_path().string();
  const std::string second = '/' + other.lexically_normal().relative_path().string();
  return first.ends_with(second) || second.ends_with(first);
}

// The addresses at which each line's code starts, by file and line.
using LineStarts = std::map<std::string, std::map<std::int64_t, std::set<std::uint32_t>>>;

LineStarts line_starts(const Program& program) {
  LineStarts starts;
  const auto add = [&](const SourceLine& line, std::size_t word) {
    starts[line.file][line.line].insert(static_cast<std::uint32_t>(word * kWordBytes));
  };
  for (std::size_t word = 0; word < program.lines.size(); ++word) add(program.lines[word], word);
  for (const OtherLine& other : program.other_lines) add(other.line, other.word);
  for (auto& file : starts) {
    for (auto& line : file.second) {
      const std::set<std::uint32_t> words = line.second;
      std::erase_if(line.second, [&](std::uint32_t address) { return words.contains(address - kWordBytes); });
    }
  }
  return starts;
}

// A line without code stands for the next one that has some.
std::set<std::uint32_t> line_addresses(const Program& program, const std::string& name, std::int64_t line) {
  const LineStarts starts = line_starts(program);
  std::vector<std::string> files;
  for (const auto& entry : starts) {
    if (names_same_file(entry.first, name)) files.push_back(entry.first);
  }
  if (starts.contains(name)) files = {name};
  if (files.empty()) lacks("code from a file", name, starts);
  if (files.size() > 1) throw UsageError(fmt::format("\"{}\" may be {}", name, fmt::join(files, " or ")));
  const auto& lines = starts.at(files.front());
  const auto found = lines.lower_bound(line);
  if (found == lines.end()) throw UsageError(fmt::format("{} has no code after line {}", name, lines.rbegin()->first));
  return found->second;
}

// A macro's label stands in each of its uses.
std::set<std::uint32_t> label_addresses(const Program& program, const std::string& name) {
  if (program.text_labels.contains(name)) return {program.text_labels.at(name)};
  std::map<std::string, std::set<std::uint32_t>> labels;
  for (const auto& [label, address] : program.local_labels) labels[label].insert(address);
  if (labels.contains(name)) return labels.at(name);
  std::vector<std::string> fitting;
  for (const auto& entry : labels) {
    if (entry.first.ends_with('.' + name)) fitting.push_back(entry.first);
  }
  if (fitting.size() > 1) throw UsageError(fmt::format("\"{}\" may be {}", name, fmt::join(fitting, " or ")));
  if (!fitting.empty()) return labels.at(fitting.front());
  for (const auto& entry : program.text_labels) labels[entry.first];
  lacks("label", name, labels);
}

}  // namespace

std::set<std::uint32_t> addresses_of(const Program& program, const std::string& place) {
  if (const std::size_t colon = place.rfind(':'); colon != std::string::npos) {
    return line_addresses(program, place.substr(0, colon), parse_integer(place.substr(colon + 1), 1, INT32_MAX));
  }
  if (place.starts_with("0x")) {
    const std::int64_t address = parse_integer(place, 0, (std::ssize(program.text) - 1) * kWordBytes);
    if (address % kWordBytes != 0) throw UsageError(fmt::format("{} is not the address of a word", place));
    return {static_cast<std::uint32_t>(address)};
  }
  return label_addresses(program, place);
}

std::uint32_t data_address(const Program& program, const std::string& label) {
  return look_up(program.data_labels, label, "data label");
}

int stage_number(const Program& program, const std::string& stage) {
  std::map<std::string, std::uint32_t> numbers;
  for (std::uint32_t number = 0; number < program.stages.size(); ++number) numbers[program.stages[number]] = number;
  return static_cast<int>(look_up(numbers, stage, "stage"));
}

}  // namespace twistor::engine
