#include <algorithm>
#include <numbers>
#include <tuple>

#include "programs/find/golden/stages.hpp"

namespace twistor::find::golden {
namespace {

constexpr int kBucketBits = 8;
constexpr std::uint32_t kHashFactor = 0x9e3779b1;
constexpr Wide kMixingFactor = 40503;
constexpr Wide kCandidates = 64;  // for a trial's partners
constexpr Wide kPartnerTurns = 8;
constexpr Wide kPartnerSizes = 16;
constexpr Wide kPartnerSlack = 49152;  // of its distance, / 65536
constexpr Wide kPerfect = 255;         // the score of a pair that fits exactly
constexpr Wide kLeastScore = 4 * kPerfect;
constexpr Wide kEnoughTrials = 4;  // over the square of the best score's share

Wide cosine(Wide step) { return std::lround(32767 * std::cos(static_cast<double>(step) * std::numbers::pi / 16)); }
Wide shrinking(Wide step) {
  return std::lround(32767 * std::exp2(-static_cast<double>(std::clamp<Wide>(step, 0, 31)) / 4));
}

// The last two of some pairs that lie about where the first one's own turn and scale would put them.
std::optional<std::array<Offsets, 2>> find_partners(const Pair& first, std::span<const Pair> chosen, Wide start) {
  const Wide turn = round_shift(first.shape, 11);
  const Wide size = wrap(first.shape, 8) >> 1;
  const Wide along = cosine(turn) * shrinking(-size) >> 15;
  const Wide across = cosine(turn - 8) * shrinking(-size) >> 15;
  const Wide in_frame = shrinking(size);
  const Wide slack = in_frame * kPartnerSlack >> 16;
  std::vector<Offsets> partners;
  for (Wide k = 0; k < std::min(kCandidates, std::ssize(chosen)); ++k) {
    const Pair& other = chosen[static_cast<std::size_t>((start + k) % std::ssize(chosen))];
    const Offsets at(other, first);
    const Wide u_error = saturate((along * at.x - across * at.y - in_frame * at.u) >> 16, 16);
    const Wide v_error = saturate((across * at.x + along * at.y - in_frame * at.v) >> 16, 16);
    const Wide u_slack = slack * at.u >> 16;
    const Wide v_slack = slack * at.v >> 16;
    if (u_error * u_error + v_error * v_error < u_slack * u_slack + v_slack * v_slack &&
        shape_gap(other, first, kPartnerTurns, kPartnerSizes) < 256) {
      partners.push_back(at);
    }
  }
  if (partners.size() < 2) return std::nullopt;
  return std::array{partners.end()[-1], partners.end()[-2]};
}

// u w = ux x + uy y and v w = vx x + vy y, with 14 bits for the largest term.
struct Hypothesis {
  Wide ux = 0;
  Wide uy = 0;
  Wide vx = 0;
  Wide vy = 0;
  Wide w = 0;
};

// All zero for a mirror's image.
Hypothesis fit_sample(const Offsets& p, Offsets q, const Job& job) {
  if (job.motion == TWISTOR_FIND_MOTION_SIMILARITY) std::tie(q.x, q.y, q.u, q.v) = std::tuple(-p.y, p.x, -p.v, p.u);
  const Wide sign = p.x * q.y < p.y * q.x ? -1 : 1;
  if (sign * (p.u * q.v - p.v * q.u) <= 0) return {};
  std::array terms{p.u * q.y - q.u * p.y, q.u * p.x - p.u * q.x, p.v * q.y - q.v * p.y, q.v * p.x - p.v * q.x,
                   p.x * q.y - p.y * q.x};
  Wide peak = 1;
  for (const Wide term : terms) peak = std::max(peak, std::min<Wide>(std::abs(term >> 16), INT16_MAX));
  Wide scale = sign;
  for (; peak < 1 << 13; peak *= 2) scale *= 2;
  for (Wide& term : terms) term = saturate(term * scale >> 16, 16);
  return {terms[0], terms[1], terms[2], terms[3], terms[4]};
}

// A pair's score falls with the square of its residual, to nothing at twice the tolerance.
Wide score_of(const Hypothesis& terms, const Pair& origin, std::span<const Pair> chosen, const Job& job) {
  const Wide limit = std::min<Wide>(terms.w * job.tolerance >> 8, 16384);
  if (limit <= 1) return 0;
  const Wide gain = 32768 / limit;
  const auto residual = [&](Wide error) { return saturate(saturate(error >> 8, 16) * gain >> 8, 16); };
  Wide score = 0;
  for (const Pair& pair : chosen) {
    const Offsets at(pair, origin);
    const Wide u = residual(terms.ux * at.x + terms.uy * at.y - terms.w * at.u);
    const Wide v = residual(terms.vx * at.x + terms.vy * at.y - terms.w * at.v);
    score += kPerfect - std::min((u * u + v * v) >> 8, kPerfect);
  }
  return score;
}

}  // namespace

std::vector<Pair> choose_distinct(std::span<const Pair> pairs) {
  const auto order = [](const Pair& pair) {
    return std::tuple(pair.rank, pair.shape, pair.frame_y, pair.frame_x, pair.object_y, pair.object_x);
  };
  std::vector<Pair> buckets(1 << kBucketBits, kNoPair);
  for (const Pair& pair : pairs) {
    const std::uint32_t place = std::uint32_t{pair.frame_y} << 16 | pair.frame_x;
    Pair& bucket = buckets[place * kHashFactor >> (32 - kBucketBits)];
    if (order(pair) < order(bucket)) bucket = pair;
  }
  std::erase_if(buckets, [](const Pair& bucket) { return bucket.rank == TWISTOR_FIND_NO_RANK; });
  return buckets;
}

std::optional<Model> best_hypothesis(std::span<const Pair> chosen, const Job& job, Result& result) {
  std::optional<Model> model;
  if (chosen.size() < TWISTOR_FIND_MIN_INLIERS) return model;
  Wide best = kLeastScore;
  while (true) {
    Wide random = job.seed & UINT16_MAX;
    const auto draw = [&] {
      const Wide mixed = (random + result.trials) * kMixingFactor;
      random = (mixed ^ mixed >> 16) & UINT16_MAX;
      return random * std::ssize(chosen) >> 16;
    };
    const Pair& first = chosen[static_cast<std::size_t>(draw())];
    const auto partners = find_partners(first, chosen, draw());
    const Hypothesis terms = partners ? fit_sample(partners->front(), partners->back(), job) : Hypothesis{};
    if (const Wide score = score_of(terms, first, chosen, job); score > best) {
      best = score;
      model = {{{{terms.ux, terms.uy, 0}, {terms.vx, terms.vy, 0}, {0, 0, terms.w}}}, first};
    }
    if (++result.trials % TWISTOR_FIND_ROUND_TRIALS != 0) continue;
    const Wide share = best / std::ssize(chosen);  // / 256
    if ((model && share * share * result.trials >= kEnoughTrials << 16) || result.trials >= job.max_trials)
      return model;
  }
}

}  // namespace twistor::find::golden
