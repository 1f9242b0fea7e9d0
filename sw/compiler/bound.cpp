#include "compiler/bound.hpp"

#include <algorithm>

#include "isa/timing.hpp"

namespace twistor::compiler {
namespace {

Bound resource_bound(const Graph& graph) {
  const auto count = [&](bool Node::*need) { return static_cast<int>(std::ranges::count(graph.nodes, true, need)); };
  const int array = count(&Node::is_array);
  std::vector<Bound> bounds = {{array, "array instructions"},
                               {graph.nodes.count() - array - count(&Node::is_barrier), "scalar instructions"}};
  if (graph.is_loop) {
    bounds.push_back(
        {count(&Node::reads_first_port) + count(&Node::writes_memory), "the memory port of operand b and stores"});
    bounds.push_back({count(&Node::looks_up) * lookup_latency(graph.side), "the look-up tables"});
    bounds.push_back({count(&Node::by_columns) * columns_latency(graph.side), "the column adder trees"});
  }
  return *std::ranges::max_element(bounds, {}, &Bound::cycles);
}

// The earliest cycle of each node when passes start `interval` apart, and the edge that sets it.
struct Earliest {
  Table<int> cycle;
  Table<Edge> cause;
  int unsettled = -1;  // a node that a circle of dependences keeps pushing

  Earliest(const Graph& graph, int interval) : cycle(graph.nodes.count(), 0), cause(graph.nodes.count(), {-1}) {
    // A path without a circle takes each edge to a later pass at most once.
    const auto looks_back = [](const Node& node) {
      return std::ranges::any_of(node.before, [](const Edge& edge) { return edge.distance > 0 && edge.latency > 0; });
    };
    for (auto rounds = std::ranges::count_if(graph.nodes, looks_back) + 2; rounds > 0; --rounds) {
      unsettled = -1;
      for (int index = 0; index < graph.nodes.count(); ++index) {
        for (const Edge& edge : graph.nodes[index].before) {
          const int ready = cycle[edge.node] + edge.latency - edge.distance * interval;
          if (edge.latency == 0 || ready <= cycle[index]) continue;
          cycle[index] = ready;
          cause[index] = edge;
          unsettled = index;
        }
      }
      if (unsettled < 0) return;
    }
  }
};

// With one cycle fewer, the circle that sets the bound shows itself.
Bound circle_bound(const Graph& graph, int cycles) {
  const Earliest earliest(graph, cycles - 1);
  int first = earliest.unsettled;
  for (int step = 0; step < graph.nodes.count() && first >= 0; ++step) first = earliest.cause[first].node;
  Bound bound{cycles};
  double latency = 0;
  int passes = 0;
  for (int index = first; index >= 0 && (bound.circle.empty() || index != first); index = earliest.cause[index].node) {
    bound.circle.push_back(graph.ops[index].origin);
    latency += earliest.cause[index].latency;
    passes += earliest.cause[index].distance;
  }
  if (passes > 1) bound.over_passes = latency / passes;
  return bound;
}

}  // namespace

Bound lower_bound(const Graph& graph) {
  Bound bound = resource_bound(graph);
  if (std::ranges::count(graph.ops, Op::Form::kCut, &Op::form) != 0) return bound;  // too long to search
  const Earliest earliest(graph, bound.cycles);
  if (!graph.is_loop) {
    const int path = graph.nodes.empty() ? 0 : *std::ranges::max_element(earliest.cycle) + 1;
    return path > bound.cycles ? Bound{path} : bound;
  }
  if (earliest.unsettled < 0) return bound;
  int too_few = bound.cycles;
  int enough = graph.nodes.count() * (kDivideCycles + result_latency(graph.side));
  while (too_few + 1 < enough) {
    const int middle = (too_few + enough) / 2;
    (Earliest(graph, middle).unsettled < 0 ? enough : too_few) = middle;
  }
  return circle_bound(graph, enough);
}

}  // namespace twistor::compiler
