#include <algorithm>

#include "programs/find/golden/stages.hpp"

namespace twistor::find::golden {
namespace {

constexpr Wide kInlierTurns = 6;
constexpr Wide kInlierSizes = 13;
constexpr Wide kWeighed = 6;  // in tolerances: a pair that is further off has no weight
constexpr Wide kSpread = 3;   // in deviations: a pair that is so far off has a quarter

using Residuals = std::array<Wide, 2>;

// How far a pair's place in the frame is from the model's, in fine units. Nothing near the horizon or beyond it.
std::optional<Residuals> residuals_of(const Model& model, const Offsets& at) {
  const auto row = [&](std::size_t k) {
    return (model.rows[k][0] * at.x + model.rows[k][1] * at.y + model.rows[k][2] * kOne) >> 16;
  };
  const Wide w = row(2);
  if (w >> 16 <= 8) return std::nullopt;
  const Wide inverse = Wide{16} * 32768 / (w >> 16);
  const auto residual = [&](Wide place, Wide predicted) {
    return saturate(saturate((place * w - predicted * kOne) >> 24, 16) * inverse >> 8, 16);
  };
  return Residuals{residual(at.u, row(0)), residual(at.v, row(1))};
}

// A pair that has failed the ratio test must turn and scale about as the origin does.
bool is_eligible(const Pair& pair, const Pair& origin) {
  return pair.rank != TWISTOR_FIND_NO_RANK &&
         (pair.rank < 0 || shape_gap(pair, origin, kInlierTurns, kInlierSizes) < 256);
}

bool is_within(const Residuals& residuals, Wide units) {
  return residuals[0] * residuals[0] + residuals[1] * residuals[1] < kFineUnits * units * kFineUnits * units;
}

// The root of Geman and McClure's weight, / 32768.
Wide weight_of(const Residuals& residuals, Wide deviation) {
  const Wide gain = 65536 / kSpread / deviation;
  const Wide u = saturate(residuals[0] * gain >> 8, 16);
  const Wide v = saturate(residuals[1] * gain >> 8, 16);
  return Wide{256} * 32768 / saturate(256 + ((u * u + v * v) >> 8), 16);
}

void add_products(const Terms& terms, Moments& moments) {
  for (std::size_t i = 0; i < terms.size(); ++i) {
    for (std::size_t j = i; j < terms.size(); ++j) moments[i][j] += terms[i] * terms[j];
  }
}

// A made-up pair, whose equations say that the plane faces the camera, give or take 45 degrees at a focal length of
// kOne. They matter only where the true pairs cannot tell.
Terms prior_of(const Fit& fit) {
  const Wide firmness = std::clamp<Wide>(fit.deviation << 2 * fit.zoom >> 4, 1, INT16_MAX);
  const auto pull = [&](Wide tilt) { return std::clamp<Wide>(-product(fit.deviation, tilt), -INT16_MAX, INT16_MAX); };
  return {0, 0, 0, firmness, 0, firmness, pull(fit.tilt[0]), pull(fit.tilt[1])};
}

void add_pair(const Fit& fit, const Offsets& at, const Residuals& residuals, Moments& moments) {
  const Wide u = at.u << fit.zoom;
  const Wide v = at.v << fit.zoom;
  if (std::max(std::abs(u), std::abs(v)) >= INT16_MAX || fit.half[0] * at.u + fit.half[1] * at.v >= fit.half[2]) return;
  const auto times = [](Wide a, Wide b) { return round_shift(a * b, 15); };
  const Wide weight = weight_of(residuals, fit.deviation);
  const Wide weighted_u = times(u, weight);
  const Wide weighted_v = times(v, weight);
  add_products({times(8192, weight), weighted_u, weighted_v, times(weighted_u, u), times(weighted_u, v),
                times(weighted_v, v), times(residuals[0], weight), times(residuals[1], weight)},
               moments);
}

}  // namespace

Moments sum_moments(Fit& fit, std::span<Pair> pairs, const Job& job, Result& result) {
  Moments moments{};
  add_products(prior_of(fit), moments);
  for (Pair& pair : pairs) {
    pair.state = pair.rank < 0 ? TWISTOR_FIND_PAIR_MATCHED : 0;
    const Offsets at(pair, fit.model.origin);
    const std::optional<Residuals> residuals = residuals_of(fit.model, at);
    if (!residuals || !is_eligible(pair, fit.model.origin)) continue;
    if (is_within(*residuals, job.tolerance)) pair.state = TWISTOR_FIND_PAIR_INLIER;
    if (is_within(*residuals, kWeighed * job.tolerance)) add_pair(fit, at, *residuals, moments);
  }
  fit.rivals = std::ranges::count(pairs, TWISTOR_FIND_PAIR_MATCHED, &Pair::state);
  result.inliers = static_cast<std::uint32_t>(std::ranges::count(pairs, TWISTOR_FIND_PAIR_INLIER, &Pair::state));
  result.matches = static_cast<std::uint32_t>(result.inliers + fit.rivals);
  return moments;
}

}  // namespace twistor::find::golden
