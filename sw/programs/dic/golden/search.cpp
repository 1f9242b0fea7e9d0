#include <limits>

#include "programs/dic/golden/stages.hpp"

namespace twistor::dic::golden {
namespace {

// Leaves out the reference's own squares, which are the same for every shift.
Wide cost_of(const Job& job, Subset subset, int dx, int dy) {
  Wide cost = 0;
  Wide difference = 0;
  for (int y = subset.y - subset.half; y <= subset.y + subset.half; y += 2) {
    for (int x = subset.x - subset.half; x <= subset.x + subset.half; ++x) {
      const Wide before = grey(job.reference, x, y);
      const Wide after = grey(job.target, x + dx, y + dy);
      cost += after * (after - 2 * before);
      difference += after - before;
    }
  }
  const Wide samples = Wide{subset.half + 1} * job.subset;
  const Wide mean = round_shift(difference * ((1 << 20) / samples), 16);
  return cost - round_shift(mean * mean, 8) * samples;
}

}  // namespace

std::array<int, 2> search(const Job& job, Subset subset) {
  // The spline needs one pixel before a place, and two after.
  const auto lowest = [&](int centre) { return std::max(-job.range, subset.half + 1 - centre); };
  const auto highest = [&](int centre, int side) { return std::min(job.range, side - 3 - subset.half - centre); };
  std::array<int, 2> best{};
  Wide least = std::numeric_limits<Wide>::max();
  for (int dy = lowest(subset.y); dy <= highest(subset.y, job.target.height); ++dy) {
    for (int dx = lowest(subset.x); dx <= highest(subset.x, job.target.width); ++dx) {
      if (const Wide cost = cost_of(job, subset, dx, dy); cost < least) {
        least = cost;
        best = {dx, dy};
      }
    }
  }
  return best;
}

}  // namespace twistor::dic::golden
