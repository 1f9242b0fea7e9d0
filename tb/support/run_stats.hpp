// A run's counts by name. Both throw std::out_of_range for an unknown one.
#pragma once

#include <map>
#include <string>

#include "device/processor.hpp"

namespace twistor::test {

inline std::uint64_t counter(const RunStats& stats, const std::string& name) {
  return std::map(stats.counters.begin(), stats.counters.end()).at(name);
}

inline std::uint64_t stage_cycles(const RunStats& stats, const std::string& name) {
  return std::map(stats.stages.begin(), stats.stages.end()).at(name);
}

}  // namespace twistor::test
