#include <algorithm>
#include <numeric>
#include <tuple>

#include "programs/find/golden/stages.hpp"

namespace twistor::find::golden {
namespace {

constexpr int kLevelScale = 30;  // / 256
constexpr int kBucketBits = 8;
constexpr std::uint32_t kHashFactor = 0x9e3779b1;

// Half the squared distance, with each half norm rounded up.
int distance_between(const Quantised& one, const Quantised& other) {
  return one.half_norm + other.half_norm -
         std::inner_product(one.levels.begin(), one.levels.end(), other.levels.begin(), 0);
}

Pair match_one(const Quantised& query, std::span<const Quantised> probes, Wide ratio) {
  Pair pair{query.x, query.y, 0, 0, kFarthest, 0};
  int second = kFarthest;
  for (const Quantised& probe : probes) {
    const int distance = distance_between(query, probe);
    second = std::min(second, std::max<int>(distance, pair.distance));
    if (distance < pair.distance) pair = {query.x, query.y, probe.x, probe.y, static_cast<std::uint16_t>(distance), 0};
  }
  if (Wide{10000} * pair.distance < ratio * ratio * second) pair.state = TWISTOR_FIND_PAIR_MATCHED;
  return pair;
}

}  // namespace

Quantised quantised(const sift::Feature& feature, std::uint32_t shift) {
  const auto place = [&](Wide pixel, Wide offset) {
    const Wide units = round_shift((pixel * 16384 + offset) * (Wide{1} << shift << (feature.octave + 1)), 15);
    return static_cast<std::uint16_t>(std::clamp<Wide>(units, 0, INT16_MAX));
  };
  Quantised result{place(feature.x, feature.x_offset), place(feature.y, feature.y_offset)};
  std::ranges::transform(feature.descriptor, result.levels.begin(),
                         [](int value) { return static_cast<std::int16_t>(round_shift(value * kLevelScale, 8)); });
  result.half_norm = std::inner_product(result.levels.begin(), result.levels.end(), result.levels.begin(), 1) / 2;
  return result;
}

std::vector<Pair> match_object(std::span<const sift::Feature> object, std::span<const sift::Feature> frame,
                               const Job& job) {
  if (frame.empty()) return {};
  std::vector<Quantised> probes(frame.size());
  std::ranges::transform(frame, probes.begin(), [&](const auto& each) { return quantised(each, job.frame_shift); });
  std::vector<Pair> pairs(object.size());
  std::ranges::transform(object, pairs.begin(), [&](const sift::Feature& each) {
    return match_one(quantised(each, job.object_shift), probes, job.ratio);
  });
  return pairs;
}

std::vector<Pair> choose_distinct(std::span<const Pair> pairs) {
  const auto rank = [](const Pair& pair) {
    return std::tuple(pair.distance, pair.frame_y, pair.frame_x, pair.object_y, pair.object_x);
  };
  std::vector<Pair> buckets(1 << kBucketBits);
  for (const Pair& pair : pairs) {
    const std::uint32_t place = std::uint32_t{pair.frame_y} << 16 | pair.frame_x;
    Pair& bucket = buckets[place * kHashFactor >> (32 - kBucketBits)];
    if (pair.state != 0 && (bucket.state == 0 || rank(pair) < rank(bucket))) bucket = pair;
  }
  std::erase_if(buckets, [](const Pair& bucket) { return bucket.state == 0; });
  return buckets;
}

}  // namespace twistor::find::golden
