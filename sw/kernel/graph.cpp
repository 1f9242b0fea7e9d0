#include "kernel/graph.hpp"

#include <algorithm>
#include <array>

namespace twistor::kernel {
namespace {

bool is_commutative(Operation operation) {
  using enum Operation;
  return std::ranges::count(std::array{kAdd, kMultiply, kAnd, kOr, kXor, kMin, kMax, kEqual}, operation) != 0;
}

void collect(const Node& node, std::map<std::int64_t, const Node*>& by_serial) {
  if (!by_serial.try_emplace(node.serial, &node).second) return;
  for (const auto& argument : node.arguments) collect(*argument, by_serial);
}

}  // namespace

Graph::Graph(std::vector<Expr> results) : results_(std::move(results)) {
  std::map<std::int64_t, const Node*> by_serial;
  for (const Expr& result : results_) collect(*result.node(), by_serial);
  std::map<std::pair<std::vector<int>, decltype(Node{}.meaning())>, int> by_meaning;
  for (const auto& [serial, node] : by_serial) {
    Step step{node};
    for (const auto& argument : node->arguments) step.arguments.push_back(numbers_.at(argument.get()));
    std::vector<int> sorted = step.arguments;
    if (is_commutative(node->operation)) std::ranges::sort(sorted);
    const auto [entry, is_new] = by_meaning.try_emplace({sorted, node->meaning()}, steps.count());
    numbers_[node] = entry->second;
    if (!is_new) continue;
    for (const int argument : step.arguments) steps[argument].users.push_back(steps.count());
    steps.push_back(std::move(step));
  }
}

}  // namespace twistor::kernel
