#include "compiler/plan.hpp"

#include <map>
#include <numeric>

namespace twistor::compiler {
namespace {

constexpr int kNeverUsedUp = 1 << 20;

}  // namespace

Plan Plan::source_order(const Graph& graph) {
  Plan plan{Table<int>(graph.nodes.count(), 0), Table<int>(graph.nodes.count(), 0)};
  std::iota(plan.order.begin(), plan.order.end(), 0);
  return plan;
}

Wait Clock::wait_of(int index) const {
  const Node& node = graph_->nodes[index];
  const int origin = graph_->ops[index].origin;
  const int cycle = when(node);
  for (const Edge& wait : node.waits) {
    if (times_[wait.node] + wait.latency == cycle) return {origin, graph_->ops[wait.node].origin};
  }
  if (node.uses_rr_or_table && now_.table == cycle) return {origin, {}, "the look-up tables"};
  if (node.queues_result && now_.trees == cycle) return {origin, {}, "the column adder trees"};
  const bool lacks_port = node.reads_first_port && store_has_port(cycle - 1);
  return {origin, {}, lacks_port ? "the port that a store has" : "a store with another index"};
}

Pressure::Pressure(const Graph& graph, const Plan& plan)
    : graph_(&graph), uses_left_(graph.lifetimes.count(), 0), uses_once_started_(uses_left_) {
  for (int index = 0; index < graph.nodes.count(); ++index) {
    for (const int used : graph.nodes[index].uses) {
      const int start = graph.lifetimes[used].start;
      const bool is_from_before = start < 0 || plan.stage[index] > plan.stage[start];
      ++(is_from_before ? uses_left_ : uses_once_started_)[used];
    }
  }
  for (int lifetime = 0; lifetime < graph.lifetimes.count(); ++lifetime) {
    if (uses_left_[lifetime] > 0) change(lifetime, 1);
    if (uses_left_[lifetime] > 0 || graph.lifetimes[lifetime].outlives) uses_once_started_[lifetime] = kNeverUsedUp;
  }
}

void Pressure::change(int lifetime, int by) {
  for (std::size_t kind = 0; kind < used_.size(); ++kind) {
    used_[kind] += by * graph_->lifetimes[lifetime].registers[kind];
    peak_[kind] = std::max(peak_[kind], used_[kind]);
  }
}

void Pressure::issue(int index) {
  const Node& node = graph_->nodes[index];
  for (const int used : node.uses) {
    if (--uses_left_[used] == 0) change(used, -1);
  }
  if (node.starts < 0) return;
  change(node.starts, 1);
  uses_left_[node.starts] = uses_once_started_[node.starts];
  if (uses_left_[node.starts] == 0) change(node.starts, -1);
}

bool Pressure::is_tight(int index, int spare) const {
  const Node& node = graph_->nodes[index];
  for (std::size_t kind = 0; kind < used_.size() && node.starts >= 0; ++kind) {
    int more = graph_->lifetimes[node.starts].registers[kind];
    for (const int used : node.uses) more -= uses_left_[used] == 1 ? graph_->lifetimes[used].registers[kind] : 0;
    if (more > 0 && used_[kind] + more + spare > graph_->room[kind]) return true;
  }
  return false;
}

int Pressure::excess(int spare) const {
  int lacking = 0;
  for (std::size_t kind = 0; kind < peak_.size(); ++kind)
    lacking += std::max(0, peak_[kind] + spare - graph_->room[kind]);
  return lacking;
}

Cost time_plan(const Graph& graph, const Plan& plan, Clock& clock, std::vector<int>* stalled) {
  const auto run_pass = [&](std::vector<int>* stalls) {
    for (int place = 0; place < plan.order.count(); ++place) {
      if (clock.issue(plan.order[place]) > 0 && stalls != nullptr) stalls->push_back(place);
    }
    clock.end_pass();
  };
  clock.reset();
  run_pass(graph.is_loop ? nullptr : stalled);
  const Clock::State first = clock.now();
  if (!graph.is_loop) return {2 * std::max({first.array, first.word + 1, first.exit}), first.words};
  run_pass(nullptr);
  run_pass(stalled);
  return {clock.now().cycles_since(first), first.words};
}

Settled settle(const Graph& graph, const Plan& plan) {
  constexpr int kPasses = 24;
  Clock clock(graph);
  clock.reset();
  Table<int> stalls(graph.nodes.count(), 0);
  Table<Wait> waits(graph.nodes.size());
  const auto time_after_passes = [&] {
    std::ranges::fill(stalls, 0);
    for (int pass = 0; pass < kPasses; ++pass) {
      for (const int index : plan.order) {
        const Wait wait = clock.wait_of(index);
        const int stall = clock.issue(index);
        stalls[index] += stall;
        if (stall > 0) waits[index] = wait;
      }
      clock.end_pass();
    }
    return clock.now();
  };
  const Clock::State before = time_after_passes();
  const int cycles = time_after_passes().cycles_since(before);
  const int control = clock.now().word - before.word;

  // The control unit runs ahead of the array, so only the waits of the slower one count.
  Settled settled{cycles / double{kPasses}};
  for (int index = 0, longest = 0; index < graph.nodes.count(); ++index) {
    if (graph.nodes[index].is_array == (control == cycles) || stalls[index] <= longest) continue;
    longest = stalls[index];
    settled.longest_wait = waits[index];
  }
  return settled;
}

int lacking_registers(const Graph& graph, const Plan& plan, int spare) {
  Pressure pressure(graph, plan);
  for (const int index : plan.order) pressure.issue(index);
  return pressure.excess(spare);
}

Cost cost_of(const Graph& graph, const Plan& plan) {
  Clock clock(graph);
  Cost cost = time_plan(graph, plan, clock);
  cost.excess = lacking_registers(graph, plan);
  return cost;
}

bool keeps_ranges_apart(const Graph& graph, const Plan& plan) {
  std::array<int, kStates> open = {};
  for (int pass = graph.is_loop ? 0 : 1; pass < 2; ++pass) {
    for (const int index : plan.order) {
      const Node& node = graph.nodes[index];
      for (std::size_t state = 0; state < kStates; ++state) {
        if (node.opens[state]) open[state] = node.range[state];
        if (pass == 1 && node.range[state] != kNoRange && node.range[state] != open[state]) return false;
      }
    }
  }
  return true;
}

Arrangement arrange(const Graph& graph, const Plan& plan) {
  std::map<Reg, int> per_pass;
  for (const Op& op : graph.ops) {
    if (op.is_step()) per_pass[op.regs[kSlotD]] += signed_immediate(op.bits);
  }
  // The loop as if the source had one pass for each stage, which runs the kernel once.
  const int stages = plan.stages();
  std::map<Reg, int> drifts;
  Arrangement result;
  for (int round = 0; round < 2 * stages - 1; ++round) {
    Table<Op>& out = round < stages - 1 ? result.prologue : round < stages ? result.kernel : result.epilogue;
    for (const int index : plan.order) {
      const int pass = round - plan.stage[index];
      if (pass < 0 || pass >= stages) continue;
      Op& op = out.emplace_back(graph.ops[index]);
      for (std::size_t port = 0; port < kPorts; ++port) {
        const Reg base = op.regs.at(kBaseA + port);
        const Node& node = graph.nodes[index];
        if (node.floats.at(port)) op.move_address(port, pass * per_pass[base] + node.drift.at(port) - drifts[base]);
      }
      int& drift = drifts[op.regs[kSlotD]];
      drift = op.is_step() ? drift + signed_immediate(op.bits) : 0;
    }
  }
  return result;
}

}  // namespace twistor::compiler
