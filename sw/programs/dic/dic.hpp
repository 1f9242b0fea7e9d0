// Digital image correlation. docs/dic.md describes the method.
#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "device/processor.hpp"
#include "image/image.hpp"

namespace twistor::dic {

inline constexpr int kMinSubset = 9;
inline constexpr int kMaxSubset = 63;
inline constexpr int kMaxRange = 31;
inline constexpr int kOne = 1 << 20;

struct Job {
  Image reference;
  Image target;     // of the same size
  int subset = 33;  // odd
  int step = 16;
  int range = 16;  // of the integer search, each way
};

// The centres along one side: the multiples of the step at which a subset and its gradient fit.
std::vector<int> grid(const Job& job, int side);

using Warp = std::array<std::int32_t, 6>;  // u, 1 + ux, uy, v, vx, 1 + vy; / kOne

// The layout of asm/dic/main.s.
struct Fit {
  Warp warp{0, kOne, 0, 0, 0, kOne};
  std::int32_t correlation = 0;  // / 32768, before the last step
  std::int32_t iterations = 0;
  std::int32_t converged = 0;

  bool operator==(const Fit&) const = default;
};

// Both are row by row, and need a grid that is not empty.
std::vector<Fit> golden_fits(const Job& job);
Measured<std::vector<Fit>> device_fits(Processor& processor, const Program& program, const Job& job,
                                       const RunOptions& options = {});

}  // namespace twistor::dic
