// A kernel as passes over a chunk of rows. What is read at an offset is a plane, which an earlier pass has computed
// once.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "compiler/ir.hpp"
#include "kernel/kernel.hpp"

namespace twistor::kernel {

using compiler::Table;

// A node, of which no other is the same. Each comes after its arguments.
struct Step {
  const Node* node = nullptr;
  std::vector<int> arguments = {};
  int pass = 0;        // the first that can compute it, or -1 for an input
  int reach_left = 0;  // in columns of the inputs
  int reach_right = 0;
  int table_start = 0;

  [[nodiscard]] bool is(Operation operation) const { return node->operation == operation; }
  [[nodiscard]] const Range& range() const { return node->range; }
};

struct Plane {
  std::string name;
  int lag = 0;  // rows behind the inputs
  int left_halo = 0;
  int right_halo = 0;
  int history = 0;  // rows that are kept from the chunk before
  bool is_read_across_rows = false;
};

struct Pass {
  std::vector<int> planes;  // the steps that it stores
  std::map<int, int> uses;  // of each step that it needs
  int lag = 0;
};

struct Pipeline {
  explicit Pipeline(const Kernel& kernel);

  // Whether this pass finds the step in memory.
  [[nodiscard]] bool reads(int pass, int step) const {
    return steps[step].is(Operation::kOffset) || (planes.contains(step) && steps[step].pass < pass);
  }

  Table<Step> steps;
  std::map<int, Plane> planes;  // by step
  Table<Pass> passes;           // the last computes the results
  std::vector<int> results;
  std::vector<std::uint16_t> tables;  // all look-up tables, each word of a wide one after the other
};

}  // namespace twistor::kernel
