#pragma once

#include "compiler/plan.hpp"

namespace twistor::compiler {

// The best order that list scheduling finds for the stages of `start`, in which no range spans two. It is never worse
// than `start`, and the search ends early at `bound` cycles.
Plan list_schedule(const Graph& graph, const Plan& start, int bound);

}  // namespace twistor::compiler
