#include <algorithm>

#include "programs/find/golden/stages.hpp"

namespace twistor::find::golden {
namespace {

constexpr Wide kMixingFactor = 40503;
constexpr Wide kExpectedCleanSamples = 8;

// Values that matter only in proportion, scaled alike to 14 bits.
template <std::size_t Count>
std::array<Wide, Count> scaled(std::array<Wide, Count> values) {
  Wide peak = 1;
  for (Wide& value : values) {
    value = wrap(value, 32);
    peak = std::max(peak, std::abs(value >> 16));
  }
  Wide scale = 1;
  while (peak * scale < 1 << 13) scale *= 2;
  for (Wide& value : values) value = value * scale >> 16;
  return values;
}

std::array<Pair, 4> draw_sample(std::span<const Pair> chosen, Wide trial, Wide random) {
  std::array<Pair, 4> sample{};
  for (Pair& match : sample) {
    const Wide mixed = (random + trial) * kMixingFactor;
    random = (mixed ^ mixed >> 16) & UINT16_MAX;
    match = chosen[static_cast<std::size_t>(random * std::ssize(chosen) >> 16)];
  }
  return sample;
}

Wide count_support(const Terms& terms, const Pair& origin, std::span<const Pair> chosen, const Job& job) {
  return std::ranges::count_if(chosen, [&](const Pair& match) {
    const Offsets at(match, origin);
    const Wide weight = weight_at(terms, at);
    return is_within(saturate((terms[kUx] * at.x + terms[kUy] * at.y - at.u * weight) >> 8, 16),
                     saturate((terms[kVx] * at.x + terms[kVy] * at.y - at.v * weight) >> 8, 16), weight, job);
  });
}

}  // namespace

Terms fit_sample(const std::array<Pair, 4>& sample) {
  const Offsets p(sample[1], sample[0]);
  const Offsets q(sample[2], sample[0]);
  const Offsets r(sample[3], sample[0]);
  const auto d = scaled<3>({q.x * r.y - q.y * r.x, r.x * p.y - r.y * p.x, p.x * q.y - p.y * q.x});
  const auto e = scaled<3>({q.u * r.v - q.v * r.u, r.u * p.v - r.v * p.u, p.u * q.v - p.v * q.u});
  const auto products = scaled<3>({e[0] * d[1], e[1] * d[0], d[0] * d[1]});
  const Wide all_d = d[0] + d[1] + d[2];
  const auto [wp, wq, w0] = scaled<3>({products[0] * all_d, products[1] * all_d, products[2] * (e[0] + e[1] + e[2])});
  const auto weighted =
      scaled<8>({p.u * wp, q.u * wq, p.v * wp, q.v * wq, 65536 * (wp - w0), 65536 * (wq - w0), p.y * w0, q.y * w0});
  const auto by_x = [&](std::size_t at) { return q.y * weighted.at(at) - p.y * weighted.at(at + 1); };
  const auto by_y = [&](std::size_t at) { return p.x * weighted.at(at + 1) - q.x * weighted.at(at); };
  return scaled<kTerms>(
      {0, by_x(0), by_y(0), 0, by_x(2), by_y(2), by_x(4), by_y(4), p.x * weighted[7] - q.x * weighted[6]});
}

std::optional<Model> best_hypothesis(std::span<const Pair> chosen, const Job& job, twistor_find_result& result) {
  std::optional<Model> model;
  if (chosen.size() < TWISTOR_FIND_MIN_INLIERS) return model;
  Wide best = TWISTOR_FIND_MIN_INLIERS - 1;
  while (true) {
    const std::array<Pair, 4> sample = draw_sample(chosen, result.trials, job.seed & UINT16_MAX);
    Terms terms = fit_sample(sample);
    if (const Wide support = count_support(terms, sample[0], chosen, job); support > best) {
      best = support;
      for (Wide& term : terms) term *= 65536;
      model = {terms, sample[0]};
    }
    if (++result.trials % TWISTOR_FIND_ROUND_TRIALS != 0) continue;
    const Wide share = best * 256 / std::ssize(chosen);
    const Wide square = share * share >> 8;
    if (square * square * result.trials >= kExpectedCleanSamples << 16 || result.trials >= job.max_trials) return model;
  }
}

}  // namespace twistor::find::golden
