// A region grows from one pixel, always across the safest edge that it has. So it goes round noise, and enters it last.
// It never enters a pixel whose phase is only noise, as the turns beyond that would be a guess.

#include <algorithm>
#include <cmath>
#include <limits>
#include <numbers>
#include <utility>

#include "programs/phase/phase.hpp"

namespace twistor::phase {
namespace {

constexpr int kHalfTurn = 32768;
constexpr std::size_t kGrades = 256;  // of safety

// The modulation that stands clear of the noise. That of the mask's faintest fringes always does. The noise of
// three frames leaves out a flicker of the light, so a quarter of that is the least.
double least_modulation(const Result& result) {
  double squares = 0;
  for (std::size_t n = 0; n < result.mask.size(); ++n) squares += result.mask[n] * std::pow(result.modulations[n], 2);
  const double noise =
      std::sqrt(result.phase_noise / 2 * squares / static_cast<double>(std::ranges::count(result.mask, 1)));
  return std::clamp(5 * noise, result.least_range / 8.0, result.least_range / 2.0);
}

class Unwrapper {
 public:
  Unwrapper(const Result& result, int width)
      : result_(result),
        width_(static_cast<std::uint32_t>(width)),
        least_modulation_(least_modulation(result)),
        phases_(result.phases.size()),
        is_done_(result.phases.size()) {}

  Unwrapped run(bool keeps_every_region) {
    std::vector<Region> regions;
    for (std::uint32_t pixel = 0; pixel < phases_.size(); ++pixel) {
      if (!is_done_[pixel] && result_.mask[pixel] != 0 && is_readable(pixel)) regions.push_back(grow(pixel));
    }
    std::ranges::stable_sort(regions, std::greater{}, [](const Region& each) { return each.pixels.size(); });

    Unwrapped unwrapped{std::vector(phases_.size(), std::numeric_limits<float>::quiet_NaN()),
                        std::vector<std::uint32_t>(phases_.size()), regions.size()};
    if (!keeps_every_region && regions.size() > 1) regions.resize(1);
    for (std::uint32_t number = 1; const Region& region : regions) write(region, number++, unwrapped);
    return unwrapped;
  }

 private:
  struct Edge {
    std::uint32_t from;
    std::uint32_t to;
  };

  struct Region {
    std::vector<std::uint32_t> pixels;
    std::size_t breaks = 0;
  };

  template <typename Visit>
  void for_edges(std::uint32_t pixel, Visit visit) const {
    const std::uint32_t column = pixel % width_;
    if (column > 0) visit(Edge{pixel, pixel - 1});
    if (column + 1 < width_) visit(Edge{pixel, pixel + 1});
    if (pixel >= width_) visit(Edge{pixel, pixel - width_});
    if (pixel + width_ < phases_.size()) visit(Edge{pixel, pixel + width_});
  }

  [[nodiscard]] bool is_readable(std::uint32_t pixel) const { return result_.modulations[pixel] >= least_modulation_; }

  [[nodiscard]] int step(Edge edge) const {
    return static_cast<std::int16_t>(result_.phases[edge.to] - result_.phases[edge.from]);
  }

  // The noise that it would take to turn the step the other way: its distance from half a turn, times the modulation.
  [[nodiscard]] std::size_t safety(Edge edge) const {
    const double modulation = std::min(result_.modulations[edge.from], result_.modulations[edge.to]);
    const double noise = modulation / 65536 * (kHalfTurn - std::abs(step(edge))) / kHalfTurn;
    return static_cast<std::size_t>(kGrades * std::sqrt(noise));
  }

  Region grow(std::uint32_t first) {
    Region region;
    settle(first, result_.phases[first], region);
    while (true) {
      while (safest_ > 0 && edges_[safest_].empty()) --safest_;
      if (edges_[safest_].empty()) return region;
      const Edge edge = edges_[safest_].back();
      edges_[safest_].pop_back();
      if (!is_done_[edge.to]) settle(edge.to, phases_[edge.from] + step(edge), region);
    }
  }

  void settle(std::uint32_t pixel, std::int64_t phase, Region& region) {
    phases_[pixel] = phase;
    is_done_[pixel] = true;
    region.pixels.push_back(pixel);
    for_edges(pixel, [&](Edge edge) {
      if (is_done_[edge.to]) {
        if (std::abs(phases_[edge.to] - phase) > kHalfTurn) ++region.breaks;
      } else if (is_readable(edge.to)) {
        const std::size_t grade = safety(edge);
        edges_[grade].push_back(edge);
        safest_ = std::max(safest_, grade);
      }
    });
  }

  // The strongest pixel keeps its phase; of equals, the first.
  void write(const Region& region, std::uint32_t number, Unwrapped& unwrapped) const {
    const std::uint32_t strongest = std::ranges::min(region.pixels, {}, [this](std::uint32_t pixel) {
      return std::pair{-result_.modulations[pixel], pixel};
    });
    const std::int64_t turns = phases_[strongest] - result_.phases[strongest];
    for (const std::uint32_t pixel : region.pixels) {
      const auto phase = static_cast<double>(phases_[pixel] - turns);
      unwrapped.radians[pixel] = static_cast<float>(phase * std::numbers::pi / kHalfTurn);
      unwrapped.regions[pixel] = number;
    }
    unwrapped.breaks += region.breaks;
  }

  const Result& result_;
  std::uint32_t width_;
  double least_modulation_;
  std::vector<std::int64_t> phases_;  // turns / 65536
  std::vector<bool> is_done_;
  std::vector<std::vector<Edge>> edges_{kGrades};  // out of the region, by safety
  std::size_t safest_ = 0;
};

}  // namespace

Unwrapped unwrap(const Result& result, int width, bool keeps_every_region) {
  return Unwrapper(result, width).run(keeps_every_region);
}

}  // namespace twistor::phase
