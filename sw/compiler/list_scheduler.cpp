#include <map>
#include <optional>
#include <tuple>

#include "compiler/plan.hpp"

namespace twistor::compiler {
namespace {

// Looking far ahead hides the most latency, and takes the most registers.
struct Habit {
  int reach;  // in the starting order, beyond the first node that is left
  int spare_registers;
  bool longest_path_first;
};
constexpr int kAnyReach = 1 << 20;
constexpr auto kHabits = std::to_array<Habit>({{kAnyReach, 0, true},
                                               {kAnyReach, 2, false},
                                               {64, 3, true},
                                               {32, 1, true},
                                               {24, 1, false},
                                               {12, 1, true},
                                               {6, 0, false}});

// What all habits share.
class Precedence {
 public:
  Precedence(const Graph& graph, const Plan& start)
      : place(graph.nodes.count(), 0), height(place), blockers(place), unblocks(graph.nodes.size()) {
    for (int at = start.order.count() - 1; at >= 0; --at) {
      const int index = start.order[at];
      const Node& node = graph.nodes[index];
      place[index] = at;
      height[index] = node.exit_latency;
      for (const Edge& edge : node.after) {
        if (!start.binds(index, edge)) continue;
        height[index] = std::max(height[index], height[edge.node] + std::max(edge.latency, 1));
        block(index, edge.node);
      }
    }
    for (std::size_t state = 0; state < kStates; ++state) {
      for (const int index : start.order) {
        const int range = graph.nodes[index].range[state];
        if (range != kNoRange) members[state][range].push_back(index);
      }
      for (const auto& [range, nodes] : members[state]) {
        if (range != 0 && nodes.size() > 1) open_last(graph, start, state, nodes);
      }
    }
  }

  Table<int> place;
  Table<int> height;  // cycles from a node to the end
  Table<int> blockers;
  Table<std::vector<int>> unblocks;
  std::array<std::map<int, std::vector<int>>, kStates> members;

 private:
  void block(int first, int second) {
    unblocks[first].push_back(second);
    ++blockers[second];
  }

  // A range could never close if it opened before another one of its state that it needs.
  void open_last(const Graph& graph, const Plan& start, std::size_t state, const std::vector<int>& nodes) {
    Table<bool> seen(graph.nodes.count(), false);
    for (const int index : nodes) seen[index] = true;
    for (std::vector<int> waiting(nodes.begin() + 1, nodes.end()); !waiting.empty();) {
      const int index = waiting.back();
      waiting.pop_back();
      for (const Edge& edge : graph.nodes[index].before) {
        if (seen[edge.node] || !start.binds(edge.node, {index, edge.distance})) continue;
        seen[edge.node] = true;
        graph.nodes[edge.node].range[state] == kNoRange ? waiting.push_back(edge.node)
                                                        : block(edge.node, nodes.front());
      }
    }
  }
};

class ListScheduler {
 public:
  ListScheduler(const Graph& graph, const Plan& start, const Precedence& precedence, Habit habit)
      : graph_(graph),
        start_(start),
        precedence_(precedence),
        habit_(habit),
        clock_(graph),
        pressure_(graph, start),
        blockers_(precedence.blockers),
        done_(graph.nodes.count(), false) {
    for (const int index : start.order) {
      if (blockers_[index] == 0) ready_.push_back(index);
      if (graph.is_loop) clock_.issue(index);  // stands in for the pass before
    }
    clock_.end_pass();
    for (std::size_t state = 0; state < kStates; ++state) {
      if (precedence.members[state].contains(0)) left_in_range_[state] = precedence.members[state].at(0).size();
    }
  }

  // Empty if ranges of different states came to wait for each other.
  std::optional<Plan> run() {
    Plan plan{{}, start_.stage};
    while (plan.order.size() < start_.order.size()) {
      const int index = choose();
      if (index < 0) return std::nullopt;
      issue(index);
      plan.order.push_back(index);
    }
    return plan;
  }

 private:
  struct Choice {
    bool is_reluctant = true;
    int cycle = kAnyReach;
    int urgency = 0;
    int place = 0;
    int index = -1;

    auto operator<=>(const Choice&) const = default;
  };

  [[nodiscard]] bool must_wait_for_range(const Node& node) const {
    for (std::size_t state = 0; state < kStates; ++state) {
      if (node.opens[state] && left_in_range_[state] > 0) return true;
    }
    return false;
  }

  // Nothing can fill a stall inside a chain of `.mac`, so it starts only when it can run through.
  [[nodiscard]] int start_of(const Node& node) const {
    int cycle = clock_.when(node);
    if (!node.opens[0]) return cycle;
    for (int position = 0; const int member : precedence_.members[0].at(node.range[0])) {
      cycle = std::max(cycle, clock_.operands_ready(graph_.nodes[member]) - position++);
    }
    return cycle;
  }

  [[nodiscard]] int choose() const {
    Choice array;
    Choice scalar;
    for (const int index : ready_) {
      const Node& node = graph_.nodes[index];
      if (node.is_barrier) return index;
      if (must_wait_for_range(node)) continue;
      const int place = precedence_.place[index];
      const bool is_reluctant = place > first_left_ + habit_.reach ||
                                (place > first_left_ && pressure_.is_tight(index, habit_.spare_registers));
      const int urgency = habit_.longest_path_first ? -precedence_.height[index] : 0;
      Choice& best = node.is_array ? array : scalar;
      best = std::min(
          best, is_reluctant ? Choice{true, 0, 0, place, index} : Choice{false, start_of(node), urgency, place, index});
    }
    if (array.is_reluctant || scalar.is_reluctant) return std::min(array, scalar).index;
    if (scalar.cycle == clock_.next_cycle(false) && clock_.now().has_scalar_slot) return scalar.index;
    return array.cycle == clock_.next_cycle(true) || array.cycle <= scalar.cycle ? array.index : scalar.index;
  }

  void issue(int index) {
    const Node& node = graph_.nodes[index];
    clock_.issue(index);
    pressure_.issue(index);
    for (std::size_t state = 0; state < kStates; ++state) {
      if (node.opens[state]) left_in_range_[state] = precedence_.members[state].at(node.range[state]).size();
      if (node.range[state] != kNoRange) --left_in_range_[state];
    }
    std::erase(ready_, index);
    for (const int next : precedence_.unblocks[index]) {
      if (--blockers_[next] == 0) ready_.push_back(next);
    }
    done_[index] = true;
    while (first_left_ < done_.count() && done_[start_.order[first_left_]]) ++first_left_;
  }

  const Graph& graph_;
  const Plan& start_;
  const Precedence& precedence_;
  Habit habit_;
  Clock clock_;
  Pressure pressure_;
  Table<int> blockers_;
  Table<bool> done_;
  std::vector<int> ready_;
  std::array<std::size_t, kStates> left_in_range_ = {};
  int first_left_ = 0;
};

}  // namespace

Plan list_schedule(const Graph& graph, const Plan& start, int bound) {
  const Precedence precedence(graph, start);
  Plan best = start;
  Cost least = cost_of(graph, best);
  for (const Habit& habit : kHabits) {
    if (const std::optional<Plan> plan = ListScheduler(graph, start, precedence, habit).run()) {
      const Cost cost = cost_of(graph, *plan);
      if (cost.score() < least.score()) std::tie(best, least) = std::pair(*plan, cost);
    }
    if (least.excess == 0 && least.half_cycles <= 2 * bound) break;
  }
  return best;
}

}  // namespace twistor::compiler
