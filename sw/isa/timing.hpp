// Latencies and queue depths: the figures under "Timing" in docs/program/instructions.md.
#pragma once

#include <bit>

namespace twistor {

// The least number of cycles from the issue of one array instruction to the issue of one that depends on it.
inline constexpr int kRegisterLatency = 6;
inline constexpr int kReadIndexLatency = 9;
inline constexpr int kWriteIndexLatency = 2;
inline constexpr int kStoreLatency = 8;
inline constexpr int kLookupLatencyBeyondSide = 4;
constexpr int lookup_latency(int side) { return side + kLookupLatencyBeyondSide; }
constexpr int columns_latency(int side) { return side; }

// Exactly this many cycles after its issue, a store has the port that memory as `b` needs.
inline constexpr int kStorePortDelay = 7;

// Extra cycles in the control unit.
inline constexpr int kBranchPenalty = 3;
inline constexpr int kLoopPenalty = 4;
inline constexpr int kLoadUsePenalty = 2;
inline constexpr int kMultiplyCycles = 3;
inline constexpr int kDivideCycles = 34;

// From an instruction that queues a result to its pop. Each doubling of the side adds a level to both trees.
constexpr int result_latency(int side) { return 21 + 2 * std::countr_zero(static_cast<unsigned>(side)); }

inline constexpr int kArrayQueueDepth = 32;
inline constexpr int kResultQueueDepth = 32;
inline constexpr int kTransferQueueDepth = 512;
inline constexpr int kTransferLanes = 4;

}  // namespace twistor
