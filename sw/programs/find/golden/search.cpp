#include <algorithm>
#include <tuple>

#include "programs/find/golden/stages.hpp"
#include "programs/match/match.hpp"

namespace twistor::find::golden {
namespace {

constexpr int kBucketBits = 8;
constexpr std::uint32_t kHashFactor = 0x9e3779b1;

std::array<std::uint16_t, 2> place_of(const sift::Feature& feature, std::uint32_t shift) {
  const auto in_units = [&](Wide pixel, Wide offset) {
    const Wide units = round_shift((pixel * 16384 + offset) * (Wide{1} << shift << (feature.octave + 1)), 15);
    return static_cast<std::uint16_t>(std::clamp<Wide>(units, 0, INT16_MAX));
  };
  return {in_units(feature.x, feature.x_offset), in_units(feature.y, feature.y_offset)};
}

std::vector<match::Descriptor> descriptors_of(std::span<const sift::Feature> features) {
  std::vector<match::Descriptor> descriptors(features.size());
  std::ranges::transform(features, descriptors.begin(), &sift::Feature::descriptor);
  return descriptors;
}

}  // namespace

std::vector<Pair> match_object(std::span<const sift::Feature> object, std::span<const sift::Feature> frame,
                               const Job& job) {
  std::vector<Pair> pairs;
  for (const match::Match& each :
       match::golden_matches({descriptors_of(object), descriptors_of(frame), static_cast<int>(job.ratio)})) {
    const auto [object_x, object_y] = place_of(object[each.query], job.object_shift);
    const auto [frame_x, frame_y] = place_of(frame[each.nearest], job.frame_shift);
    const auto distance = static_cast<std::uint16_t>(each.squared_distance / TWISTOR_FIND_DISTANCE_UNIT);
    pairs.push_back({object_x, object_y, frame_x, frame_y, distance, TWISTOR_FIND_PAIR_MATCHED});
  }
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
    if (bucket.state == 0 || rank(pair) < rank(bucket)) bucket = pair;
  }
  std::erase_if(buckets, [](const Pair& bucket) { return bucket.state == 0; });
  return buckets;
}

}  // namespace twistor::find::golden
