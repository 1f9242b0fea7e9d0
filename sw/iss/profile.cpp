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
    {"page", Counter::kStallPage},
});

// Only a long program has the last.
std::span<const Column> columns_for(const Counts& total) {
  return std::span(kColumns).first(kColumns.size() - (total[Counter::kStallPage] == 0 ? 1 : 0));
}

std::string format_row(std::string_view name, const Counts& counts, const Counts& total) {
  const std::uint64_t all_cycles = total[Counter::kCycles];
  const double share =
      static_cast<double>(counts[Counter::kCycles]) / static_cast<double>(std::max<std::uint64_t>(all_cycles, 1));
  std::string row = fmt::format("{:5.1f}%", 100 * share);
  for (const Column& column : columns_for(total)) row += fmt::format(" {:9}", counts[column.counter]);
  return fmt::format("{}  {}\n", row, name);
}

std::string format_table(std::string_view title, const Groups& groups, std::size_t rows, const Counts& total) {
  std::vector<std::pair<std::string, Counts>> sorted(groups.begin(), groups.end());
  std::stable_sort(sorted.begin(), sorted.end(), [](const auto& a, const auto& b) {
    return a.second[Counter::kCycles] > b.second[Counter::kCycles];
  });
  sorted.resize(std::min(sorted.size(), rows));

  std::string table = " share";
  for (const Column& column : columns_for(total)) table += fmt::format(" {:>9}", column.title);
  table += fmt::format("  {}\n", title);
  for (const auto& [name, counts] : sorted) table += format_row(name, counts, total);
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
  return format_table("routine", routines, routines.size(), total) + format_row("(all)", total, total) + "\n" +
         format_table("line", lines, source_lines, total);
}

}  // namespace twistor::iss
