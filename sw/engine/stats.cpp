#include "engine/stats.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "isa/transformed.hpp"

namespace twistor {
namespace {

using Json = nlohmann::ordered_json;

Json json_of(const Stats& stats) {
  Json json = Json::object();
  for (const auto& fact : stats.facts) {
    std::visit([&](const auto& value) { json[fact.first] = value; }, fact.second);
  }
  if (stats.run) {
    json["cycles"] = stats.run->cycles;
    json["cycles_estimated"] = stats.run->estimated;
    json["stages"] = Json::object_t(stats.run->stages.begin(), stats.run->stages.end());
    json["counters"] = Json::object_t(stats.run->counters.begin(), stats.run->counters.end());
  }
  return json;
}

// A file's name need not be UTF-8.
std::string json_text(const Json& json) { return json.dump(2, ' ', false, Json::error_handler_t::replace) + '\n'; }

std::string count_rows(std::string_view heading, const RunStats::Counts& counts, std::uint64_t cycles) {
  std::string rows = fmt::format("\n{}\n", heading);
  for (const auto& [name, count] : counts) {
    const double share = static_cast<double>(count) / static_cast<double>(std::max<std::uint64_t>(cycles, 1));
    rows += fmt::format("  {:<20}{:>12}{:>7.1f}%\n", name, count, 100 * share);
  }
  return rows;
}

}  // namespace

std::string stats_json(const Stats& stats) { return json_text(json_of(stats)); }

std::string stats_json(const std::vector<Stats>& all) { return json_text(transformed(all, json_of)); }

std::string stats_table(const Stats& stats) {
  std::string table;
  for (const auto& fact : stats.facts) {
    std::visit([&](const auto& value) { table += fmt::format("{:<22}{}\n", fact.first, value); }, fact.second);
  }
  if (!stats.run) return table;
  const RunStats& run = *stats.run;
  table += fmt::format("{:<22}{}{}\n", "cycles", run.cycles, run.estimated ? " (an estimate)" : "");
  return table + count_rows("Cycles by stage", run.stages, run.cycles) +
         count_rows("Counters, and their share of the cycles", run.counters, run.cycles);
}

}  // namespace twistor
