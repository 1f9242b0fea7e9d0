#include "iss/profile.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <vector>

#include "device/processor.hpp"
#include "isa/scalar_op.hpp"

namespace twistor::iss {
namespace {

using Groups = std::map<std::string, Counts>;

struct Column {
  std::string_view title;
  Counter counter;
};

constexpr auto kColumns = std::to_array<Column>({
    {"cycles", Counter::kCycles},
    {"words", Counter::kWords},
    {"array", Counter::kArrayInstructions},
    {"register", Counter::kStallRegister},
    {"memory", Counter::kStallMemory},
    {"table", Counter::kStallTable},
    {"transfer", Counter::kStallTransfer},
    {"result", Counter::kStallResult},
    {"scalar", Counter::kStallScalar},
});

std::string format_row(std::string_view name, const Counts& counts, std::uint64_t all_cycles) {
  const double share =
      static_cast<double>(counts[Counter::kCycles]) / static_cast<double>(std::max<std::uint64_t>(all_cycles, 1));
  std::string row = fmt::format("{:5.1f}%", 100 * share);
  for (const Column& column : kColumns) row += fmt::format(" {:9}", counts[column.counter]);
  return fmt::format("{}  {}\n", row, name);
}

std::string format_table(std::string_view title, const Groups& groups, std::size_t rows, std::uint64_t all_cycles) {
  std::vector<std::pair<std::string, Counts>> sorted(groups.begin(), groups.end());
  std::stable_sort(sorted.begin(), sorted.end(), [](const auto& a, const auto& b) {
    return a.second[Counter::kCycles] > b.second[Counter::kCycles];
  });
  sorted.resize(std::min(sorted.size(), rows));

  std::string table = " share";
  for (const Column& column : kColumns) table += fmt::format(" {:>9}", column.title);
  table += fmt::format("  {}\n", title);
  for (const auto& [name, counts] : sorted) table += format_row(name, counts, all_cycles);
  return table;
}

}  // namespace

std::string format_profile(std::span<const Counts> profile, const Program& program, std::size_t source_lines) {
  Groups routines;
  Groups lines;
  Counts total;
  for (std::uint32_t word = 0; word < profile.size(); ++word) {
    if (profile[word][Counter::kWords] == 0) continue;
    const bool in_routine = word < program.lines.size() && !program.lines[word].routine.empty();
    routines[in_routine ? program.lines[word].routine : "(no routine)"] += profile[word];
    lines[source_position(program, word * kWordBytes)] += profile[word];
    total += profile[word];
  }
  const std::uint64_t cycles = total[Counter::kCycles];
  return format_table("routine", routines, routines.size(), cycles) + format_row("(all)", total, cycles) + "\n" +
         format_table("line", lines, source_lines, cycles);
}

}  // namespace twistor::iss
