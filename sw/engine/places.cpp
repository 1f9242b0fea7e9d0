#include "engine/places.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <filesystem>
#include <map>

#include "engine/numbers.hpp"
#include "engine/usage_error.hpp"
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
  const std::vector<SourceLine>& lines = program.lines;
  for (std::uint32_t word = 0; word < lines.size(); ++word) {
    if (word != 0 && lines[word - 1].line == lines[word].line && lines[word - 1].file == lines[word].file) continue;
    starts[lines[word].file][lines[word].line].insert(word * kWordBytes);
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
  return {look_up(program.text_labels, place, "label")};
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
