#pragma once

#include "compiler/plan.hpp"

namespace twistor::compiler {

// Improves a plan by moving runs of instructions at random, in a loop also around its end into another stage. Timing
// each try exactly finds what list scheduling misses, such as the cycle in which a store takes the port of operand b.
// It ends at `bound` cycles, and gives the same plan on every machine.
Plan anneal(const Graph& graph, Plan plan, int most_stages, int bound);

}  // namespace twistor::compiler
