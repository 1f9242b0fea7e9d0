#include <limits>

#include "programs/dic/golden/stages.hpp"

namespace twistor::dic::golden {
namespace {

// Leaves out the reference's own squares, which are the same for every shift.
Wide cost_of(const Image& reference, const Image& searched, Subset subset, Shift shift) {
  const int side = 2 * subset.half + 1;
  Wide cost = 0;
  Wide difference = 0;
  for (int y = subset.y - subset.half; y <= subset.y + subset.half; y += 2) {
    const std::ptrdiff_t first = std::ptrdiff_t{y} * reference.width + subset.x - subset.half;
    const std::uint8_t* before = reference.pixels.data() + first;
    const std::uint8_t* after = searched.pixels.data() + (first + shift.dy * searched.width + shift.dx);
    for (int n = 0; n < side; ++n) {
      cost += after[n] * (after[n] - 2 * before[n]);
      difference += after[n] - before[n];
    }
  }
  const Wide samples = Wide{subset.half + 1} * side;
  const Wide mean = round_shift(difference * ((1 << 20) / samples), 16);
  return cost - round_shift(mean * mean, 8) * samples;
}

}  // namespace

Shift search(const Image& reference, const Image& searched, const Search& task) {
  Shift best;
  Wide least = std::numeric_limits<Wide>::max();
  for (int dy = task.least.dy; dy <= task.most.dy; ++dy) {
    for (int dx = task.least.dx; dx <= task.most.dx; ++dx) {
      if (const Wide cost = cost_of(reference, searched, task.subset, {dx, dy}); cost < least) {
        least = cost;
        best = {dx, dy};
      }
    }
  }
  return best;
}

}  // namespace twistor::dic::golden
