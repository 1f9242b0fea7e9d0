// An order of instructions, its cost, and the searches for one. The hardware interlocks, so it needs no empty words.
#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "compiler/dependences.hpp"
#include "isa/timing.hpp"

namespace twistor::compiler {

// A modulo schedule: in each pass of the loop, a node works on the source's pass of `stage` passes ago.
struct Plan {
  Table<int> order;
  Table<int> stage;  // by node, and all 0 outside a loop

  static Plan source_order(const Graph& graph);
  [[nodiscard]] int stages() const { return stage.empty() ? 1 : *std::ranges::max_element(stage) + 1; }

  // Whether an edge from `from` joins two nodes in one pass of the plan.
  [[nodiscard]] bool binds(int from, const Edge& after) const {
    return after.distance + stage[after.node] == stage[from];
  }
};

// Of one instruction, for another one or else for a part of the machine. These are their origins.
struct Wait {
  int waiting = 0;
  std::optional<int> awaited = {};
  std::string_view resource = {};
};

// Follows "Timing" in docs/program/instructions.md. A scalar instruction shares the word of an array instruction just
// before it.
class Clock {
 public:
  static constexpr int kLongAgo = -1000;

  struct State {
    int word = -1;  // the control unit's cycle
    int array = 0;
    int table = 0;
    int trees = 0;
    int exit = 0;
    int words = 0;
    bool has_scalar_slot = false;
    int last_store = kLongAgo;
    Reg last_index = kNoReg;
    int store_with_other_index = kLongAgo;
    std::uint32_t stores = 0;  // bit n is for n cycles before the last

    // By the slowest of the array, the control unit and the look-up tables.
    [[nodiscard]] int cycles_since(const State& then) const {
      return std::max({array - then.array, word - then.word, table - then.table});
    }
  };

  explicit Clock(const Graph& graph) : graph_(&graph), times_(graph.nodes.count(), kLongAgo) {}

  void reset() {
    std::ranges::fill(times_, kLongAgo);
    now_ = {};
  }

  [[nodiscard]] int operands_ready(const Node& node) const {
    int cycle = 0;
    for (const Edge& wait : node.waits) cycle = std::max(cycle, times_[wait.node] + wait.latency);
    return cycle;
  }

  // When a node with nothing to wait for would issue.
  [[nodiscard]] int next_cycle(bool is_array) const {
    return is_array ? std::max(now_.array, now_.word + 1) : now_.word + (now_.has_scalar_slot ? 0 : 1);
  }

  [[nodiscard]] int when(const Node& node) const {
    int cycle = std::max(operands_ready(node), next_cycle(node.is_array));
    if (node.uses_rr_or_table) cycle = std::max(cycle, now_.table);
    if (node.queues_result) cycle = std::max(cycle, now_.trees);
    if (node.reads_second_port) cycle = std::max(cycle, readable(kNoReg));
    if (node.reads_first_port) {
      cycle = std::max(cycle, readable(node.b_index));
      while (store_has_port(cycle)) ++cycle;
    }
    return cycle;
  }

  // What a node that cannot issue at once waits for.
  [[nodiscard]] Wait wait_of(int index) const;

  // Returns the cycles that it waited.
  int issue(int index) {
    const Node& node = graph_->nodes[index];
    if (node.is_barrier) return 0;
    const int cycle = times_[index] = when(node);
    const int stall = cycle - next_cycle(node.is_array);
    now_.words += node.is_array || !now_.has_scalar_slot ? 1 : 0;
    now_.has_scalar_slot = node.is_array;
    now_.word = node.is_array ? now_.word + 1 : cycle;
    now_.exit = std::max(now_.exit, cycle + node.exit_latency);
    if (node.is_array) now_.array = cycle + 1;
    if (node.looks_up) now_.table = cycle + lookup_latency(graph_->side);
    if (node.by_columns) now_.trees = cycle + columns_latency(graph_->side);
    if (node.writes_memory) record_store(cycle, node.d_index);
    return stall;
  }

  void end_pass() { now_.has_scalar_slot = false; }

  [[nodiscard]] const State& now() const { return now_; }

 private:
  // A store to the same word is an edge of the graph. One with another index holds up any read.
  [[nodiscard]] int readable(Reg index) const {
    return (index == now_.last_index ? now_.store_with_other_index : now_.last_store) + kStoreLatency;
  }

  [[nodiscard]] bool store_has_port(int cycle) const {
    const int age = now_.last_store + kStorePortDelay - cycle;
    return age >= 0 && ((now_.stores >> age) & 1U) != 0;
  }

  void record_store(int cycle, Reg index) {
    now_.stores = now_.stores << std::min(cycle - now_.last_store, kStoreLatency) | 1U;
    if (index != now_.last_index) now_.store_with_other_index = now_.last_store;
    now_.last_store = cycle;
    now_.last_index = index;
  }

  const Graph* graph_;
  Table<int> times_;
  State now_;
};

// Counts the registers in use along one pass of a plan.
class Pressure {
 public:
  Pressure(const Graph& graph, const Plan& plan);

  void issue(int index);

  // Whether this node would leave fewer than `spare` registers of a kind that it takes one of.
  [[nodiscard]] bool is_tight(int index, int spare) const;

  // The registers that were lacking at the worst places, if so many of each kind are to stay free.
  [[nodiscard]] int excess(int spare) const;

 private:
  void change(int lifetime, int by);

  const Graph* graph_;
  Table<int> uses_left_;
  Table<int> uses_once_started_;
  Counts used_ = {};
  Counts peak_ = {};
};

struct Cost {
  int half_cycles = 0;  // a loop may need two passes to repeat itself
  int words = 0;
  int excess = 0;

  // Lower is better: registers count most, then time, then size.
  static constexpr int kPerHalfCycle = 8;
  [[nodiscard]] int score() const { return (excess * 64 + half_cycles) * kPerHalfCycle + words; }
};

// Without `excess`. `stalled` gets the places in the order at which time is lost.
Cost time_plan(const Graph& graph, const Plan& plan, Clock& clock, std::vector<int>* stalled = nullptr);
int lacking_registers(const Graph& graph, const Plan& plan, int spare = 0);
Cost cost_of(const Graph& graph, const Plan& plan);

// A pass, once the loop has run for a while. A Cost times only the first passes, which can be quicker.
struct Settled {
  double cycles = 0;
  std::optional<Wait> longest_wait = {};  // of those that cost time
};
Settled settle(const Graph& graph, const Plan& plan);

bool keeps_ranges_apart(const Graph& graph, const Plan& plan);

// The best order that list scheduling finds for the stages of `start`, in which no range spans two. It is never worse
// than `start`, and the search ends early at `bound` cycles.
Plan list_schedule(const Graph& graph, const Plan& start, int bound);

// Improves a plan by moving runs of instructions at random, in a loop also around its end into another stage. Timing
// each try exactly finds what list scheduling misses, such as the cycle in which a store takes the port of operand b.
// It ends at `bound` cycles, and gives the same plan on every machine.
Plan anneal(const Graph& graph, Plan plan, int most_stages, int bound, unsigned seed = 1);

// The instructions of a plan, with their offsets made up for the steps that they have passed.
struct Arrangement {
  Table<Op> prologue;
  Table<Op> kernel;
  Table<Op> epilogue;
};
Arrangement arrange(const Graph& graph, const Plan& plan);

}  // namespace twistor::compiler
