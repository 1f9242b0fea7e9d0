#include <algorithm>

#include "programs/find/golden/stages.hpp"

namespace twistor::find::golden {
namespace {

constexpr int kBiasFraction = 2;          // bits of a bias that lie below a squared distance's last
constexpr Wide kTakenDistance = 1 << 22;  // squared: beyond any between two of SIFT's descriptors
constexpr Wide kRankUnit = 256;           // of a squared distance
constexpr Wide kAmpleMatches = 80;
constexpr Wide kAmpleShare = 8;   // and one feature in so many
constexpr Wide kAmpleRatio = 80;  // at most, as a looser test passes that many by chance
constexpr Wide kReach = Wide{280} * 280 / kRankUnit;

Probe probe_of(const sift::Feature& feature, std::uint32_t shift) {
  const auto in_units = [&](Wide pixel, Wide offset) {
    const Wide units = round_shift((pixel * 16384 + offset) * (Wide{1} << shift << (feature.octave + 1)), 15);
    return static_cast<std::uint16_t>(std::clamp<Wide>(units, 0, INT16_MAX));
  };
  // Within an octave, 5 sigma serves for 8 log2(sigma).
  const Wide size = 8 * (feature.octave + Wide{shift}) + (feature.sigma * 80 >> 16);
  return {&feature, in_units(feature.x, feature.x_offset), in_units(feature.y, feature.y_offset),
          static_cast<std::uint16_t>((feature.angle & 0xff00) + size)};
}

// Decides between identical copies of a feature, whatever their order. The hash changes no distance. If
// copies are sought, a ramp across the frame gives most features to the same one.
Wide bias_of(const Probe& probe, const Job& job) {
  const Wide hash = (Wide{probe.x} * 40503 + Wide{probe.y} * 28657) >> 8;
  const Wide ramp = job.copies > 1 ? (Wide{probe.x} * 197 + Wide{probe.y} * 315) >> 16 : 0;
  return (ramp << kBiasFraction) + (hash & ((1 << kBiasFraction) - 1));
}

Wide squared_distance(const sift::Feature& one, const sift::Feature& other) {
  int sum = 0;
  for (std::size_t k = 0; k < one.descriptor.size(); ++k) {
    const int difference = one.descriptor[k] - other.descriptor[k];
    sum += difference * difference;
  }
  return sum;
}

Pair pair_of(const Probe& query, std::span<const Probe> probes, const Job& job) {
  const Probe* nearest = &probes.front();
  Wide best = INT32_MAX;
  Wide second = INT32_MAX;
  for (const Probe& probe : probes) {
    const Wide distance = squared_distance(*query.feature, *probe.feature) + (probe.is_taken ? kTakenDistance : 0);
    const Wide key = (distance << kBiasFraction) + bias_of(probe, job);
    second = std::min(second, std::max(best, key));
    if (key < best) {
      best = key;
      nearest = &probe;
    }
  }
  const bool has_nearest = best < second && best >> kBiasFraction < kTakenDistance;
  if (!has_nearest) return kNoPair;
  best >>= kBiasFraction;
  second >>= kBiasFraction;
  const bool is_match = 10000 * best < Wide{job.ratio} * job.ratio * second;
  return {query.x,
          query.y,
          nearest->x,
          nearest->y,
          static_cast<std::uint16_t>(nearest->shape - query.shape),
          static_cast<std::int16_t>(best / kRankUnit + (is_match ? INT16_MIN : 0)),
          static_cast<std::uint16_t>(best / TWISTOR_FIND_DISTANCE_UNIT),
          static_cast<std::uint16_t>(is_match ? TWISTOR_FIND_PAIR_MATCHED : 0)};
}

}  // namespace

std::vector<Probe> make_probes(std::span<const sift::Feature> frame, const Job& job) {
  std::vector<Probe> probes;
  for (const sift::Feature& feature : frame) probes.push_back(probe_of(feature, job.frame_shift));
  return probes;
}

std::vector<Pair> match_object(std::span<const sift::Feature> object, std::uint32_t shift,
                               std::span<const Probe> probes, const Job& job) {
  std::vector<Pair> pairs;
  for (const sift::Feature& feature : object) pairs.push_back(pair_of(probe_of(feature, shift), probes, job));
  // Only a view with few matches needs the pairs that fail the ratio test and are far apart.
  const Wide matches = std::ranges::count(pairs, TWISTOR_FIND_PAIR_MATCHED, &Pair::state);
  const auto is_far = [](const Pair& pair) { return pair.rank >= kReach; };
  if (job.ratio <= kAmpleRatio && matches >= std::max(std::ssize(pairs) / kAmpleShare, kAmpleMatches))
    std::ranges::replace_if(pairs, is_far, kNoPair);
  return pairs;
}

}  // namespace twistor::find::golden
