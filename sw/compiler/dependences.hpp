// What orders the instructions of a block or of a loop's body, and what each needs of the machine.
#pragma once

#include <array>
#include <optional>
#include <vector>

#include "compiler/ir.hpp"
#include "compiler/liveness.hpp"
#include "isa/geometry.hpp"

namespace twistor::compiler {

// A loop's pass overlaps fewer passes than this.
inline constexpr int kMaxStages = 6;

// Counts of registers: scalar, the bases among those, vector, and the narrow ones among those.
using Counts = std::array<int, 4>;
void count_value(Counts& counts, const ValueInfo& value, int change = 1);

struct Edge {
  int node = 0;
  int distance = 0;  // in passes of the loop
  int latency = 0;   // 0 if no result flows along it
};

inline constexpr int kNoRange = -1;

struct Node : ArrayEffects {
  bool is_array = false;
  bool is_barrier = false;
  Reg b_index = kNoReg;
  Reg d_index = kNoReg;

  // There is one acc, one pair of flags, one rr and one hi and lo. A range is the instructions that share one content
  // of such a state, as a chain of `.mac` does. Ranges may change places, but not overlap. Range 0 is open on entry.
  std::array<int, kStates> range = {kNoRange, kNoRange, kNoRange, kNoRange};
  std::array<bool, kStates> opens = {};

  std::vector<Edge> before;
  std::vector<Edge> after;
  std::vector<Edge> waits;  // those before it that take more than a cycle
  int exit_latency = 0;     // if the block's exit reads its result

  // An address need not stay on its side of a step of its base, since its offset can make up for the step.
  std::array<bool, kPorts> floats = {};
  std::array<int, kPorts> drift = {};  // the steps before it, added up

  std::vector<int> uses;  // lifetimes
  int starts = -1;
};

// A value that needs its register for only a part of the block.
struct Lifetime {
  Counts registers = {};
  int start = -1;  // the node, or none if it is live on entry
  bool outlives = false;
};

struct Surroundings {
  const Module* module = nullptr;
  Geometry geometry;
  Liveness::OfBlock live;
  Counts room = {};  // the registers that the procedure may use
  Op exit = {};
  bool is_loop = false;
};

struct Graph {
  Graph(Table<Op> instructions, const Surroundings& surroundings);

  Table<Op> ops;
  Table<Node> nodes;
  Table<Lifetime> lifetimes;
  Counts room;  // for those lifetimes
  int side;
  bool is_loop;

  // The origins of a store and another access that keep their order only because they may be to the same word.
  std::optional<std::array<int, 2>> doubt;
};

}  // namespace twistor::compiler
