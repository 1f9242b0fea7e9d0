#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "assembler/assembler.hpp"

namespace twistor::test {

using Numbers = std::vector<std::int32_t>;

// Runs source that may use the macro `report VALUE`, scheduled and not, and returns what both reported.
Numbers reports_of(const std::string& source, AssemblerOptions options = {});

// The same for the body of `main`.
Numbers reports_of_main(const std::string& body);

struct LoopSummary {
  double cycles = 0;  // for each pass
  int lower_bound = 0;
  std::string text;
};

// What a listing says of the procedures' hardware loops.
std::vector<LoopSummary> loops_in(const std::string& listing);

}  // namespace twistor::test
