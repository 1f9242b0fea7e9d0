#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <variant>
#include <vector>

#include "device/processor.hpp"

namespace twistor {

// What is known about one piece of work.
struct Stats {
  using Value = std::variant<std::int64_t, double, std::string>;

  std::vector<std::pair<std::string, Value>> facts;  // the caller's own, such as the number of keypoints
  std::optional<RunStats> run;                       // a golden model has none
};

std::string stats_json(const Stats& stats);
std::string stats_json(const std::vector<Stats>& all);

// The same as a table for people.
std::string stats_table(const Stats& stats);

}  // namespace twistor
