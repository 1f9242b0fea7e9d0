// Cuts a sweep into several where it does not fit the core, or where they are faster.
#pragma once

#include <vector>

#include "kernel/tiling.hpp"

namespace twistor::kernel {

// A sink that keeps a step in memory of its own.
Sink scratch_sink(const Graph& graph, int step);

// Throws KernelError, with the user's line, if a single operation is too large.
std::vector<Schedule> schedules_for(const Setting& setting, Shape shape, const std::vector<Sink>& sinks,
                                    bool serves_any_size);

}  // namespace twistor::kernel
