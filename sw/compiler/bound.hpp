#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "compiler/dependences.hpp"

namespace twistor::compiler {

// The cycles that no order can beat, for a block or for each pass of a loop.
struct Bound {
  int cycles = 0;
  std::string_view resource = {};  // empty if a dependence sets it
  std::vector<int> circle = {};    // then, in a loop, the origins of the instructions that wait for each other

  // If that circle spans several passes, its cycles for each, which `cycles` rounds up. A Clock sees no such circle.
  std::optional<double> over_passes = {};
};

Bound lower_bound(const Graph& graph);

}  // namespace twistor::compiler
