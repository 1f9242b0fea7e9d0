// A kernel as a program: sweeps and scans in their order, with loops around some, and the memory between them.
#pragma once

#include <map>
#include <variant>
#include <vector>

#include "kernel/kernel.hpp"
#include "kernel/tiling.hpp"

namespace twistor::kernel {

struct Scan {
  const Node* node;
  Place source;
  Place target;
};

struct LoopStart {};

struct LoopTest {
  Place goes_on;
};

struct LoopEnd {
  std::vector<std::pair<Place, Place>> states;  // each with its next value
};

using Action = std::variant<Schedule, Scan, LoopStart, LoopTest, LoopEnd>;

struct Scratch {
  Shape shape;
  int bytes = 0;  // of a number
};

struct Plan {
  // Throws KernelError for what does not fit the core.
  Plan(const Kernel& kernel, const Geometry& geometry);
  Plan(const Plan&) = delete;
  Plan& operator=(const Plan&) = delete;

  std::vector<std::vector<Expr>> results;  // their channels, with the shapes and the widths that are stored
  Graph graph;
  std::vector<Action> actions;
  std::map<std::string, Scratch> scratch;
};

}  // namespace twistor::kernel
