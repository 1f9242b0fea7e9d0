#include <algorithm>

#include "programs/find/golden/stages.hpp"

namespace twistor::find::golden {
namespace {

constexpr int kMaxPasses = 8;
constexpr Wide kWholeWeight = 1 << 26;  // what a pair that fits exactly adds to the first cell
constexpr Wide kUsualDeviation = 26;    // 0.2 pixels, in fine ones / 16
constexpr int kSharedBits = 5;          // pairs share part of their errors, so more than 2^5 of them gain little
constexpr Wide kManyInliers = 128;

// Deviations are in fine units, so these are 3/4, 1/4 and 3/16 of the tolerance.
Wide widest_deviation(const Job& job) { return 6 * Wide{job.tolerance}; }
Wide wide_deviation(const Job& job) { return 2 * Wide{job.tolerance}; }
Wide narrow_deviation(const Job& job) { return 3 * Wide{job.tolerance} >> 1; }

// From the residuals that are left. Two more pairs with the usual ones steady it.
void estimate_deviation(Fit& fit, const Job& job) {
  const Wide whole = kWholeWeight >> fit.shift;
  const Wide usual = kUsualDeviation << job.frame_shift >> 4;
  const Wide freedom = std::max<Wide>(fit.normal[0][0] - job.motion / 2 * whole, 0) + 2 * whole;
  const Wide squares = std::clamp<Wide>(fit.normal[kLast][kLast], 0, 1 << 30) + (4 * usual * usual >> fit.shift);
  const Wide variance = 2 * std::min<Wide>(quotient(squares, freedom), 1 << 24);
  fit.variance = product(variance, 4 * (whole + (fit.normal[0][0] >> kSharedBits)));
  fit.deviation = std::clamp<Wide>(whole_root(variance), 1, widest_deviation(job));
}

// Until a step is small beside the error that remains, and the deviation has stopped falling.
void settle(Fit& fit, std::span<Pair> pairs, const Job& job, Result& result) {
  for (int pass = 0; pass < kMaxPasses; ++pass) {
    const Wide before = fit.deviation;
    improve(fit, pairs, job, result);
    estimate_deviation(fit, job);
    const Wide gained = wrap(fit.squares - fit.normal[kLast][kLast], 32);
    if (pass > 0 && gained <= fit.variance >> 5 && 4 * fit.deviation >= 3 * before) return;
  }
}

// About how many pairs lie close to the model, times 64.
Wide close_pairs(Fit& fit, std::span<Pair> pairs, const Job& job, Result& result) {
  fit.deviation = narrow_deviation(job);
  fit.half = {0, 0, 1};
  improve(fit, pairs, job, result);
  return fit.normal[0][0] >> (20 - fit.shift);
}

// Wide residuals may be those of a compromise between two surfaces. Then one half of the inliers, left or right, upper
// or lower, gives a model that clearly more pairs lie close to.
void try_halves(Fit& fit, std::span<Pair> pairs, const Job& job, Result& result) {
  const Model whole = fit.model;
  const Wide deviation = fit.deviation;
  const std::array middle{fit.normal[0][1] >> (11 + fit.normal_zoom), fit.normal[0][2] >> (11 + fit.normal_zoom)};
  Model best = whole;
  Wide most = close_pairs(fit, pairs, job, result) * 9 >> 3;
  for (std::size_t half = 0; half < 4; ++half) {
    const Wide sign = half % 2 == 0 ? 1 : -1;
    fit.model = whole;
    fit.deviation = deviation;
    fit.half[half / 2] = sign;
    fit.half[2] = sign * middle[half / 2];
    improve(fit, pairs, job, result);
    if (const Wide close = close_pairs(fit, pairs, job, result); close > most) {
      most = close;
      best = fit.model;
    }
  }
  fit.model = best;
}

}  // namespace

Fit refit(const Model& hypothesis, std::span<Pair> pairs, const Job& job, Result& result) {
  Fit fit{.model = hypothesis, .deviation = widest_deviation(job)};
  if (job.motion == TWISTOR_FIND_MOTION_SIMILARITY) {  // which rounding may have spoilt
    fit.model.rows[0][1] = -fit.model.rows[1][0];
  }
  normalise(fit.model);
  settle(fit, pairs, job, result);
  if (result.inliers >= kManyInliers && fit.deviation > wide_deviation(job)) {
    try_halves(fit, pairs, job, result);
    settle(fit, pairs, job, result);
  }
  return fit;
}

}  // namespace twistor::find::golden
