// Bounds that make any input end quickly, in little memory and stack. docs/program/assembler.md lists them.
#pragma once

#include <cstddef>
#include <cstdint>

#include "assembler/source.hpp"

namespace twistor::assembly {

inline constexpr std::size_t kMaxSourceBytes = std::size_t{4} << 20;
inline constexpr std::size_t kMaxLineBytes = 4096;
inline constexpr int kMaxWrittenNesting = 64;  // of blocks in a file, and of brackets in a line
inline constexpr int kMaxIncludeDepth = 16;
inline constexpr int kMaxExpansionDepth = 500;
inline constexpr int kMaxEvaluationDepth = 2500;
inline constexpr int kMaxPasses = 64;

// Steps for what takes memory or is slow, beside the one for each statement, operator and scope searched.
inline constexpr int kStepsToRecord = 20;
inline constexpr int kStepsToAllocate = 100;
inline constexpr int kStepsToUnwind = 200;

class Budget {
 public:
  explicit Budget(std::int64_t steps) : left_(steps) {}

  // The next spend() fails if this was too much.
  void owe(std::int64_t steps) { left_ -= steps; }

  void spend(std::int64_t steps, Location where) {
    owe(steps);
    if (left_ < 0) fail(where, "the source expands too far: is a loop or a recursion running away?", Cause::kFatal);
  }

 private:
  std::int64_t left_;
};

}  // namespace twistor::assembly
