#include <algorithm>

#include "programs/find/golden/stages.hpp"

namespace twistor::find::golden {

// The inliers' span is the smallest octagon around them.
std::uint32_t visible_share(std::span<const Pair> pairs, const Extent& object) {
  constexpr std::array<Wide, 8> kAcross{1, 1, 0, -1, -1, -1, 0, 1};
  std::array<Wide, 8> reach{};  // in each direction, halved
  reach.fill(INT16_MIN);
  for (const Pair& pair : pairs) {
    for (std::size_t k = 0; k < 8 && pair.state == TWISTOR_FIND_PAIR_INLIER; ++k) {
      reach[k] = std::max(reach[k], (kAcross[k] * pair.object_x + kAcross[(k + 6) % 8] * pair.object_y) >> 1);
    }
  }
  Wide twice_area = 2 * (reach[0] + reach[4]) * (reach[2] + reach[6]);
  for (std::size_t k = 1; k < 8; k += 2) {
    const Wide cut = reach[k - 1] + reach[(k + 1) % 8] - reach[k];
    twice_area -= cut * cut;
  }
  const Wide share = quotient(twice_area, (object.last_x * object.last_y >> 1) + 1);
  return static_cast<std::uint32_t>(std::clamp<Wide>(share >> 8, 0, 65536));
}

void take_probes(const Rays& rays, const Pair& origin, std::span<Probe> probes) {
  std::array<std::vector<Wide>, 4> edges;
  for (std::size_t n = 0; n < edges.size(); ++n) {
    const auto from = [&](std::size_t k) { return rays[n][k % 3] >> 8; };
    const auto to = [&](std::size_t k) { return rays[(n + 1) % 4][k % 3] >> 8; };
    for (std::size_t k = 0; k < 3; ++k) edges[n].push_back(from(k + 1) * to(k + 2) - from(k + 2) * to(k + 1));
    edges[n] = normalised(edges[n], 15);
  }
  for (Probe& probe : probes) {
    probe.is_taken |= std::ranges::all_of(edges, [&](const std::vector<Wide>& edge) {
      return edge[0] * (probe.x - origin.frame_x) + edge[1] * (probe.y - origin.frame_y) + edge[2] * kOne > 0;
    });
  }
}

}  // namespace twistor::find::golden
