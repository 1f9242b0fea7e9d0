#include <tuple>

#include "programs/sift/golden/fixed.hpp"
#include "programs/sift/golden/stages.hpp"

namespace twistor::sift::golden {
namespace {

// Of equal neighbours, the first in the order of level, row and column wins.
bool is_extremum(const Octave& octave, int x, int y, int level) {
  const int value = octave.difference(x, y, level);
  for (int s = -1; s <= 1; ++s) {
    for (int j = -1; j <= 1; ++j) {
      for (int i = -1; i <= 1; ++i) {
        const int neighbour = octave.difference(x + i, y + j, level + s);
        const bool is_earlier = std::tuple(s, j, i) < std::tuple(0, 0, 0);
        if (neighbour == value ? is_earlier : (neighbour > value) == (value > 0)) {
          return false;
        }
      }
    }
  }
  return true;
}

// The columns of a row that are beyond the threshold, and not on a slope along the row. Few are.
std::vector<int> promising_columns(const Octave& octave, int y, int level, int threshold) {
  std::vector<int> row(static_cast<std::size_t>(octave.width()));
  std::ranges::transform(octave.level(level + 1).row(y), octave.level(level).row(y), row.begin(), std::minus{});
  std::vector<int> columns;
  for (std::size_t x = 1; x + 1 < row.size(); ++x) {
    const bool is_on_slope = Wide{row[x] - row[x - 1]} * (row[x + 1] - row[x]) > 0;
    if (!is_on_slope && std::abs(row[x]) > threshold) columns.push_back(static_cast<int>(x));
  }
  return columns;
}

struct Axis {
  int x, y, s;
};

Candidate candidate_at(const Octave& octave, int x, int y, int level) {
  // The value m steps along a and n steps along b.
  const auto at = [&](Axis a, int m, Axis b = {}, int n = 0) {
    return Wide{octave.difference(x + m * a.x + n * b.x, y + m * a.y + n * b.y, level + m * a.s + n * b.s)};
  };
  const auto first = [&](Axis a) { return saturated(at(a, 1) - at(a, -1)); };
  const auto second = [&](Axis a) { return saturated(4 * (at(a, 1) + at(a, -1) - 2 * at(a, 0))); };
  const auto mixed = [&](Axis a, Axis b) {
    return saturated(at(a, 1, b, 1) - at(a, 1, b, -1) - at(a, -1, b, 1) + at(a, -1, b, -1));
  };
  constexpr Axis kX{1, 0, 0};
  constexpr Axis kY{0, 1, 0};
  constexpr Axis kS{0, 0, 1};
  return {.x = x,
          .y = y,
          .level = level,
          .value = octave.difference(x, y, level),
          .slope = {first(kX), first(kY), first(kS)},
          .curvature = {second(kX), second(kY), second(kS), mixed(kX, kY), mixed(kX, kS), mixed(kY, kS)}};
}

// Refinement's test for edges, rounded so that it drops no point that refinement would keep.
bool is_clear_edge(const Candidate& candidate, int threshold) {
  const auto [xx, yy, ss, xy, xs, ys] = candidate.curvature;
  const Wide mean = std::abs(rounded(xx + yy, 1));
  return Wide{xx} * yy - Wide{xy} * xy < mean * (mean * threshold >> 16);
}

}  // namespace

std::vector<Candidate> find_candidates(const Octave& octave, const Thresholds& thresholds) {
  std::vector<Candidate> candidates;
  for (int y = 1; y < octave.height() - 1; ++y) {
    for (int level = 1; level <= kScales; ++level) {
      for (const int x : promising_columns(octave, y, level, thresholds.candidate)) {
        if (!is_extremum(octave, x, y, level)) continue;
        const Candidate candidate = candidate_at(octave, x, y, level);
        if (!is_clear_edge(candidate, thresholds.edge)) candidates.push_back(candidate);
      }
    }
  }
  return candidates;
}

}  // namespace twistor::sift::golden
