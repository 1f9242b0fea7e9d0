// The unwrapped region grows from the strongest fringes, always across the safest edge that it has. So it goes round
// noise and shadows, and enters them last.

#include <algorithm>
#include <cmath>
#include <numbers>
#include <utility>

#include "programs/phase/phase.hpp"

namespace twistor::phase {
namespace {

constexpr int kHalfTurn = 32768;
constexpr std::size_t kGrades = 256;       // of safety, between pixels with fringes, and as many below for the others
constexpr std::size_t kLeastIsland = 100;  // an island counts if it has this fraction of the fringes

class Unwrapper {
 public:
  Unwrapper(const Result& result, int width)
      : result_(result),
        width_(static_cast<std::uint32_t>(width)),
        phases_(result.phases.size()),
        is_done_(result.phases.size()) {}

  Unwrapped run() {
    const auto strongest =
        static_cast<std::uint32_t>(std::ranges::max_element(result_.modulations) - result_.modulations.begin());
    settle(strongest, result_.phases[strongest]);
    while (true) {
      while (safest_ > 0 && edges_[safest_].empty()) --safest_;
      if (edges_[safest_].empty()) break;
      const Edge edge = edges_[safest_].back();
      edges_[safest_].pop_back();
      if (!is_done_[edge.to]) settle(edge.to, phases_[edge.from] + step(edge));
    }
    Unwrapped unwrapped{{}, breaks_, count_islands()};
    unwrapped.radians.reserve(phases_.size());
    for (const std::int64_t phase : phases_) {
      unwrapped.radians.push_back(static_cast<float>(static_cast<double>(phase) * std::numbers::pi / kHalfTurn));
    }
    return unwrapped;
  }

 private:
  struct Edge {
    std::uint32_t from;
    std::uint32_t to;
  };

  template <typename Visit>
  void for_edges(std::uint32_t pixel, Visit visit) const {
    const std::uint32_t column = pixel % width_;
    if (column > 0) visit(Edge{pixel, pixel - 1});
    if (column + 1 < width_) visit(Edge{pixel, pixel + 1});
    if (pixel >= width_) visit(Edge{pixel, pixel - width_});
    if (pixel + width_ < phases_.size()) visit(Edge{pixel, pixel + width_});
  }

  [[nodiscard]] int step(Edge edge) const {
    return static_cast<std::int16_t>(result_.phases[edge.to] - result_.phases[edge.from]);
  }

  [[nodiscard]] bool has_fringes(Edge edge) const { return result_.mask[edge.from] != 0 && result_.mask[edge.to] != 0; }

  // The noise that it would take to turn the step the other way: its distance from half a turn, times the modulation.
  [[nodiscard]] std::size_t safety(Edge edge) const {
    const double modulation = std::min(result_.modulations[edge.from], result_.modulations[edge.to]);
    const double noise = modulation / 65536 * (kHalfTurn - std::abs(step(edge))) / kHalfTurn;
    return static_cast<std::size_t>(kGrades * std::sqrt(noise)) + (has_fringes(edge) ? kGrades : 0);
  }

  void settle(std::uint32_t pixel, std::int64_t phase) {
    phases_[pixel] = phase;
    is_done_[pixel] = true;
    for_edges(pixel, [&](Edge edge) {
      if (!is_done_[edge.to]) {
        const std::size_t grade = safety(edge);
        edges_[grade].push_back(edge);
        safest_ = std::max(safest_, grade);
      } else if (has_fringes(edge) && std::abs(phases_[edge.to] - phase) > kHalfTurn) {
        ++breaks_;
      }
    });
  }

  [[nodiscard]] std::size_t count_islands() const {
    std::vector<std::uint8_t> unseen = result_.mask;
    const auto all = static_cast<std::size_t>(std::ranges::count(unseen, 1));
    std::size_t islands = 0;
    std::vector<std::uint32_t> shore;
    for (std::uint32_t first = 0; first < unseen.size(); ++first) {
      std::size_t size = 0;
      const auto reach = [&](Edge edge) {
        if (std::exchange(unseen[edge.to], 0) != 0) shore.push_back(edge.to);
      };
      for (reach({first, first}); !shore.empty(); ++size) {
        const std::uint32_t pixel = shore.back();
        shore.pop_back();
        for_edges(pixel, reach);
      }
      if (size * kLeastIsland > all) ++islands;
    }
    return islands;
  }

  const Result& result_;
  std::uint32_t width_;
  std::vector<std::int64_t> phases_;  // turns / 65536
  std::vector<bool> is_done_;
  std::vector<std::vector<Edge>> edges_{2 * kGrades};  // out of the region, by safety
  std::size_t safest_ = 0;
  std::size_t breaks_ = 0;
};

}  // namespace

Unwrapped unwrap(const Result& result, int width) { return Unwrapper(result, width).run(); }

}  // namespace twistor::phase
