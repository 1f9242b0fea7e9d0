#include "kernel/tiling.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <optional>

#include "isa/timing.hpp"

namespace twistor::kernel {
namespace {

constexpr int kWidestBlock = 32;
constexpr int kMostRows = 32;  // more would only lengthen the first load and the last store, which nothing hides
constexpr int kAddressable = 1 << (kOffsetBits - 1);

// Rough cycles, only to compare tilings.
constexpr double kToStartLoop = 40;
constexpr double kToStartPlane = 30;

Tiling tiling_of(const Pipeline& pipeline, int block, int rows, int spilled_words) {
  Tiling tiling{block, rows};
  for (const int result : pipeline.results) {
    tiling.reach_left = std::max(tiling.reach_left, pipeline.steps[result].reach_left);
    tiling.reach_right = std::max(tiling.reach_right, pipeline.steps[result].reach_right);
  }
  const auto place = [&](Tiling::Rows& shape, bool of_inputs) {
    const auto belongs = [&](int step) { return pipeline.steps[step].is(Operation::kInput) == of_inputs; };
    int right_halo = 0;
    for (const auto& [step, plane] : pipeline.planes) {
      shape.left_halo = std::max(shape.left_halo, belongs(step) ? plane.left_halo : 0);
      right_halo = std::max(right_halo, belongs(step) ? plane.right_halo : 0);
    }
    shape.pitch = (shape.left_halo + block + right_halo + 1) / 2 * 2;  // rows are copied two words at a time
    for (const auto& [step, plane] : pipeline.planes) {
      for (int digit = 0; belongs(step) && digit < pipeline.steps[step].range().words(); ++digit) {
        tiling.planes[step].push_back(tiling.words);
        tiling.words += (plane.history + rows) * shape.pitch;
      }
    }
  };
  place(tiling.inputs, true);
  for (const int result : pipeline.results) {
    tiling.results.push_back(tiling.words);
    tiling.words += rows * block * pipeline.steps[result].range().words();
  }
  tiling.side_words = tiling.words;
  tiling.words *= 2;
  place(tiling.stages, false);
  tiling.spilled = tiling.words;
  tiling.words += spilled_words;
  return tiling;
}

// For each pixel of a PE.
double estimated_cycles(const Pipeline& pipeline, const Tiling& tiling, int instructions, int pes) {
  double per_row = 0;
  int streams = static_cast<int>(pipeline.results.size());
  for (const auto& [step, plane] : pipeline.planes) {
    const bool is_input = pipeline.steps[step].is(Operation::kInput);
    const double per_chunk = kToStartPlane + plane.history * (is_input ? tiling.inputs : tiling.stages).pitch;
    per_row +=
        pipeline.steps[step].range().words() * (2 * (plane.left_halo + plane.right_halo) + per_chunk / tiling.rows);
    streams += is_input ? 1 : 0;
  }
  const double work = instructions + kToStartLoop * pipeline.passes.count() / tiling.rows + per_row / tiling.block;
  const double width = pes * tiling.block;
  const double overlap = width / (width - tiling.reach_left - tiling.reach_right - tiling.block / 2.0);
  return (work + streams * pes / double{kTransferLanes}) * overlap * (1 + 1.0 / tiling.block);
}

}  // namespace

Tiling choose_tiling(const Pipeline& pipeline, int instructions, int spilled_words, const Geometry& geometry) {
  const int room = std::min(geometry.local_words, kAddressable);
  std::optional<Tiling> best;
  double least = 0;
  std::optional<Tiling> smallest;
  for (int block = 1; block <= kWidestBlock; ++block) {
    for (int rows = 1; rows <= kMostRows; ++rows) {
      const Tiling tiling = tiling_of(pipeline, block, rows, spilled_words);
      if (geometry.pes() * block < tiling.reach_left + tiling.reach_right + block) break;
      if (!smallest) smallest = tiling;
      if (tiling.words > room) break;
      const double cycles = estimated_cycles(pipeline, tiling, instructions, geometry.pes());
      if (best && cycles >= least) continue;
      best = tiling;
      least = cycles;
    }
  }
  if (best) return *best;
  if (!smallest)
    throw KernelError(fmt::format("the kernel reaches further across than a strip of {} PEs is wide", geometry.pes()));
  throw KernelError(fmt::format(
      "the kernel's {} inputs, stages and results need {} words of local memory for their rows, and a PE has {}: "
      "use smaller offsets, or split it in two",
      pipeline.planes.size() + pipeline.results.size(), smallest->words, room));
}

}  // namespace twistor::kernel
