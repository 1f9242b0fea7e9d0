#include "compiler/dependences.hpp"

#include <algorithm>
#include <cstdlib>
#include <deque>
#include <map>
#include <utility>

#include "isa/timing.hpp"

namespace twistor::compiler {
namespace {

// Beyond these, an offset into data memory might not have room to make up for the steps of its base.
constexpr int kLargestFloatingOffset = 0x4000;
constexpr int kLargestFloatingSteps = kLargestFloatingOffset / (kMaxStages + 1);

// What instructions are ordered by, with a number each.
enum class Thing : std::uint8_t {
  kRegister,
  kBase,  // a register but for its steps
  kTransferRegister,
  kTransferOrder,
  kLocalTransfers,
  kDataTransfers,
  kTable,
  kResultQueue,
  kBarrier,
  kRange,  // and one more for each further state
};
using Key = std::pair<Thing, int>;

bool only_adds_to_acc(const Op& op) {
  return op.is_array() && op.array.start == Start::kAcc && op.regs[kSlotD] == kNoReg && !op.array.store &&
         op.array.tree == Tree::kNone;
}

int register_latency(const Op& writer, const Op& reader, Slot slot) {
  if (writer.is_array())
    return slot == kIndexB ? kReadIndexLatency : slot == kIndexD ? kWriteIndexLatency : kRegisterLatency;
  return reader.is_array() ? 1 : effects_of(writer.scalar).latency;
}

int state_latency(const Op& writer, Reg state, int side) {
  if (!writer.is_array()) return effects_of(writer.scalar).latency;
  return state == kRouting && effects_of(writer.array).looks_up ? lookup_latency(side) : 1;
}

Node machine_needs(const Op& op) {
  Node node;
  static_cast<ArrayEffects&>(node) = effects_of(op.array);
  node.is_array = op.is_array();
  node.is_barrier = op.is_barrier();
  node.b_index = op.regs[kIndexB];
  node.d_index = op.regs[kIndexD];
  return node;
}

class GraphMaker {
 public:
  GraphMaker(Graph& graph, const Surroundings& surroundings)
      : graph_(graph), ops_(graph.ops), nodes_(graph.nodes), around_(surroundings) {}

  void make() {
    for (const Op& op : ops_) nodes_.push_back(machine_needs(op));
    for (Reg state = kAcc; state < kFirstValue; ++state) find_ranges(state);
    find_addresses();
    // In a loop, a first walk leaves what the second finds of the pass before.
    for (pass_ = graph_.is_loop ? 0 : 1; pass_ < 2; ++pass_) {
      for (now_ = 0; now_ < ops_.count(); ++now_) {
        order_by_registers();
        order_by_states();
        order_by_effects();
      }
    }
    order_by_memory();
    time_results();
    time_exit();
    find_lifetimes();
    for (const auto& [ends, latency] : edges_) {
      const auto [from, to, distance] = ends;
      nodes_[from].after.push_back({to, distance, latency});
      nodes_[to].before.push_back({from, distance, latency});
      if (latency > 1 && distance <= 1) nodes_[to].waits.push_back({from, distance, latency});
    }
  }

 private:
  struct Instance {
    int node = -1;
    int pass = 0;
  };
  struct History {
    Instance writer;
    std::vector<Instance> readers;
  };
  struct Steps {
    int total = 0;
    int magnitude = 0;
    bool has_other_writes = false;
  };
  struct Address : Access {
    int node;
    int base_version;  // the last writer, steps aside
    int index_version;
  };

  void link(int from, int to, int distance, int latency) {
    if (from == to && (distance == 0 || latency <= 1)) return;
    int& known = edges_[{from, to, distance}];
    known = std::max(known, latency);
  }

  void follow(Instance earlier, int latency) {
    if (earlier.node >= 0 && pass_ == 1) link(earlier.node, now_, pass_ - earlier.pass, latency);
  }

  template <typename Latency>
  void read(Key key, Latency latency_after) {
    History& history = histories_[key];
    if (history.writer.node >= 0) follow(history.writer, latency_after(ops_[history.writer.node]));
    history.readers.push_back({now_, pass_});
  }

  void read(Key key) {
    read(key, [](const Op& /*writer*/) { return 0; });
  }

  void write(Key key) {
    History& history = histories_[key];
    follow(history.writer, 0);
    for (const Instance reader : history.readers) follow(reader, 0);
    history = {{now_, pass_}, {}};
  }

  void find_ranges(Reg state) {
    const auto which = static_cast<std::size_t>(state - kAcc);
    const bool outlives = around_.live.out.contains(state);
    if (graph_.is_loop && outlives) return;  // the passes share a content, so all stays in order
    int range = 0;
    int opener = -1;
    for (int index = 0; index < ops_.count(); ++index) {
      const bool reads = ops_[index].reads_state(state);
      if (!reads && !ops_[index].writes_state(state)) continue;
      nodes_[index].opens.at(which) = !reads;
      nodes_[index].range.at(which) = reads ? range : ++range;
      if (!reads) opener = index;
    }
    for (int index = 0; outlives && index < opener; ++index) {
      if (nodes_[index].range.at(which) != kNoRange) link(index, opener, 0, 0);
    }
  }

  void find_addresses() {
    for (const Op& op : ops_) {
      if (op.regs[kSlotD] == kNoReg) continue;
      Steps& steps = steps_[op.regs[kSlotD]];
      steps.has_other_writes |= !op.is_step();
      if (!op.is_step()) continue;
      steps.total += signed_immediate(op.bits);
      steps.magnitude += std::abs(signed_immediate(op.bits));
    }
    std::map<Reg, int> drifts;
    std::map<Reg, int> versions;
    for (int index = 0; index < ops_.count(); ++index) {
      const Op& op = ops_[index];
      if (op.form == Op::Form::kCut) addresses_.emplace_back();
      for (std::size_t port = 0; port < kPorts; ++port) {
        std::optional<Access> access = op.access(port);
        if (!access) continue;
        nodes_[index].floats.at(port) = can_float(op, *access);
        access->offset += nodes_[index].drift.at(port) = drifts[access->base];
        addresses_.back().push_back({*access, index, versions[access->base], versions[access->index]});
      }
      const Reg result = op.regs[kSlotD];
      if (result == kNoReg) continue;
      drifts[result] = op.is_step() ? drifts[result] + signed_immediate(op.bits) : 0;
      if (!op.is_step()) versions[result] = index + 1;
    }
  }

  bool can_float(const Op& op, const Access& access) {
    const Steps& steps = steps_[access.base];
    if (access.base == kNoReg || (graph_.is_loop && steps.has_other_writes)) return false;
    if (op.is_array()) return around_.geometry.local_words <= 1 << kOffsetBits;  // so that offsets may wrap
    return std::abs(access.offset) < kLargestFloatingOffset && steps.magnitude < kLargestFloatingSteps;
  }

  void order_by_registers() {
    const Op& op = ops_[now_];
    for (const Slot slot : kReadSlots) {
      if (op.regs[slot] == kNoReg) continue;
      const bool floats = slot >= kBaseA && slot <= kBaseD && nodes_[now_].floats.at(slot - kBaseA);
      read({floats ? Thing::kBase : Thing::kRegister, op.regs[slot]},
           [&](const Op& writer) { return register_latency(writer, op, slot); });
    }
    const Reg result = op.regs[kSlotD];
    if (result == kNoReg) return;
    if (op.keeps_some) read({Thing::kRegister, result}, [](const Op& /*writer*/) { return 1; });
    write({Thing::kRegister, result});
    if (!op.is_step()) write({Thing::kBase, result});
  }

  void order_by_states() {
    const Op& op = ops_[now_];
    for (Reg state = kAcc; state < kFirstValue; ++state) {
      const int which = state - kAcc;
      const Key key = {static_cast<Thing>(static_cast<int>(Thing::kRange) + which),
                       nodes_[now_].range.at(static_cast<std::size_t>(which))};
      if (op.reads_state(state)) read(key, [&](const Op& writer) { return state_latency(writer, state, graph_.side); });
      // The terms in the middle of a sum may come in any order.
      if (op.writes_state(state) && !(state == kAcc && only_adds_to_acc(op))) write(key);
    }
  }

  void order_by_effects() {
    using enum ScalarOp;
    const Op& op = ops_[now_];
    const Node& node = nodes_[now_];
    op.is(kStage) || op.is_barrier() ? write({Thing::kBarrier, 0}) : read({Thing::kBarrier, 0});
    if (node.looks_up) read({Thing::kTable, 0});
    if (node.writes_table) write({Thing::kTable, 0});
    if (node.queues_result || op.is(kMfc2)) write({Thing::kResultQueue, 0});
    if (node.reads_second_port || node.reads_first_port || node.writes_memory) read({Thing::kLocalTransfers, 0});
    if (!op.is_array() && op.access(0)) read({Thing::kDataTransfers, 0});
    if (op.is(kMtc2)) write({Thing::kTransferRegister, static_cast<int>(kRdField.get(op.bits))});
    if (op.is(kDmawait)) {
      for (const Thing thing : {Thing::kTransferOrder, Thing::kLocalTransfers, Thing::kDataTransfers})
        write({thing, 0});
    } else if (op.is_transfer()) {
      for (int number = 1; number <= std::ssize(kTransferRegisters); ++number) read({Thing::kTransferRegister, number});
      write({op.orders_local_memory() ? Thing::kLocalTransfers : Thing::kDataTransfers, 0});
      write({Thing::kTransferOrder, 0});
    }
  }

  enum class Overlap : std::uint8_t { kNever, kMaybe, kAlways };

  // `second` is so many passes after `first`.
  Overlap overlap(const Address& first, const Address& second, int distance) {
    const bool is_local = nodes_[first.node].is_array;
    const bool steady = distance == 0
                            ? first.base_version == second.base_version && first.index_version == second.index_version
                            : !steps_[first.base].has_other_writes && !steps_[first.index].has_other_writes;
    if (first.base == second.base && first.index == second.index && steady) {
      const int apart = second.offset + distance * steps_[first.base].total - first.offset;
      const bool same = is_local ? apart % around_.geometry.local_words == 0 : std::abs(apart) < kWordBytes;
      return same ? Overlap::kAlways : Overlap::kNever;
    }
    return first.region != 0 && second.region != 0 && first.region != second.region ? Overlap::kNever : Overlap::kMaybe;
  }

  void order_pair(const Address& first, const Address& second) {
    const bool is_local = nodes_[first.node].is_array;
    if (is_local != nodes_[second.node].is_array) return;
    for (int distance = first.node < second.node ? 0 : 1; distance <= (graph_.is_loop ? kMaxStages : 0); ++distance) {
      const Overlap found = overlap(first, second, distance);
      if (found == Overlap::kNever) continue;
      if (found == Overlap::kMaybe && is_local && first.node != second.node && !graph_.doubt) {
        graph_.doubt = {ops_[first.node].origin, ops_[second.node].origin};
      }
      const bool stalls = is_local && (found == Overlap::kAlways || first.index != second.index);
      link(first.node, second.node, distance, second.writes ? 0 : stalls ? kStoreLatency : 1);
      return;
    }
  }

  void order_by_memory() {
    if (graph_.is_loop && addresses_.size() > 1) {  // no cut lies between a pass's end and the next one's start
      addresses_.front().insert(addresses_.front().end(), addresses_.back().begin(), addresses_.back().end());
      addresses_.pop_back();
    }
    for (const std::vector<Address>& together : addresses_) {
      for (const Address& store : together) {
        if (!store.writes) continue;
        for (const Address& other : together) {
          order_pair(store, other);
          if (!other.writes) order_pair(other, store);
        }
      }
    }
  }

  // A pop that finds none of this block's results takes an earlier block's, which has long arrived.
  void time_results() {
    const auto results_of = [&](int index) {
      return nodes_[index].by_columns ? graph_.side : int{nodes_[index].queues_result};
    };
    int balance = 0;
    int earlier = 0;
    for (int index = 0; index < ops_.count(); ++index) {
      balance += results_of(index) - int{ops_[index].is(ScalarOp::kMfc2)};
      earlier = std::max(earlier, -balance);
    }
    std::deque<Edge> queue;
    for (int index = 0; index < ops_.count(); ++index) {
      for (int n = 0; n < results_of(index); ++n) queue.push_back({index, 0, result_latency(graph_.side) + n});
      if (!ops_[index].is(ScalarOp::kMfc2) || earlier-- > 0) continue;
      link(queue.front().node, index, 0, queue.front().latency);
      queue.pop_front();
    }
  }

  // One more cycle leaves a word for the delay slot.
  void time_exit() {
    for (const Reg reg : around_.exit.reads()) {
      const int writer = histories_[{Thing::kRegister, reg}].writer.node;
      if (writer >= 0) nodes_[writer].exit_latency = register_latency(ops_[writer], around_.exit, kSlotA) + 1;
    }
  }

  void find_lifetimes() {
    const RegSet& in = around_.live.in;
    const RegSet& out = around_.live.out;
    const auto is_fixed = [&](Reg reg) { return out.contains(reg) && (graph_.is_loop || in.contains(reg)); };
    for (const Reg reg : out) {
      if (is_value(reg) && is_fixed(reg)) count_value(graph_.room, around_.module->values[reg], -1);
    }
    std::map<Reg, int> numbers;
    for (int index = 0; index < ops_.count(); ++index) {
      for (const Reg reg : RegSet(ops_[index].regs.begin(), ops_[index].regs.end())) {
        if (!is_value(reg) || is_fixed(reg)) continue;
        const auto [entry, is_new] = numbers.try_emplace(reg, graph_.lifetimes.count());
        const bool starts = is_new && !in.contains(reg);
        if (is_new) {
          graph_.lifetimes.push_back({.start = starts ? index : -1, .outlives = out.contains(reg)});
          count_value(graph_.lifetimes.back().registers, around_.module->values[reg]);
        }
        starts ? void(nodes_[index].starts = entry->second) : nodes_[index].uses.push_back(entry->second);
      }
    }
  }

  Graph& graph_;
  const Table<Op>& ops_;
  Table<Node>& nodes_;
  const Surroundings& around_;
  std::map<std::array<int, 3>, int> edges_;
  std::map<Key, History> histories_;
  std::map<Reg, Steps> steps_;
  std::vector<std::vector<Address>> addresses_{1};  // from one cut to the next
  int now_ = 0;
  int pass_ = 0;
};

}  // namespace

void count_value(Counts& counts, const ValueInfo& value, int change) {
  const std::size_t whole_file = value.file == File::kScalar ? 0 : 2;
  counts.at(whole_file) += change;
  if (value.restricted) counts.at(whole_file + 1) += change;
}

Graph::Graph(Table<Op> instructions, const Surroundings& surroundings)
    : ops(std::move(instructions)),
      room(surroundings.room),
      side(surroundings.geometry.side),
      is_loop(surroundings.is_loop) {
  GraphMaker(*this, surroundings).make();
}

}  // namespace twistor::compiler
