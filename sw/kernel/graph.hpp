// A kernel's nodes, each of them once, and the places in memory where some of their values are kept.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "compiler/ir.hpp"
#include "kernel/expression.hpp"

namespace twistor::kernel {

using compiler::Table;

// A node, of which no other is the same. Steps are numbered in the order of the user's program.
struct Step {
  const Node* node = nullptr;
  std::vector<int> arguments = {};
  std::vector<int> users = {};

  [[nodiscard]] bool is(Operation operation) const { return node->operation == operation; }
  [[nodiscard]] const Range& range() const { return node->range; }
  [[nodiscard]] const Shape& shape() const { return node->shape; }

  // Whether it takes its first argument from external memory.
  [[nodiscard]] bool has_source() const {
    return is(Operation::kView) || is(Operation::kGather) || is(Operation::kScan);
  }
};

class Graph {
 public:
  explicit Graph(std::vector<Expr> results);

  [[nodiscard]] int step_of(const Expr& value) const { return numbers_.at(value.node().get()); }

  Table<Step> steps;

 private:
  std::vector<Expr> results_;  // which keep the nodes alive
  std::map<const Node*, int> numbers_;
};

// One channel of a buffer, whose address is in the data word of this name. A scalar is at that label itself.
struct Place {
  std::string name;
  int bytes = 1;  // of one number
  int channels = 1;
  int channel = 0;

  // In local memory, a byte takes a word too.
  [[nodiscard]] int words() const { return (bytes + 1) / 2; }
  [[nodiscard]] int pixel_words() const { return words() * channels; }
  [[nodiscard]] int first_word() const { return words() * channel; }
  [[nodiscard]] int word_bytes() const { return bytes == 1 ? 1 : 2; }
};

using Homes = std::map<int, Place>;  // of the steps that are in memory by now

}  // namespace twistor::kernel
