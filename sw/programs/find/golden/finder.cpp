#include <algorithm>
#include <utility>

#include "programs/find/golden/stages.hpp"

namespace twistor::find {
namespace golden {
namespace {

constexpr int kMaxObjectShift = 9;

// One copy of an object, whose features in the frame are then taken.
Search seek(const Object& object, std::size_t number, std::span<Probe> probes, const twistor_find& find) {
  Search search{number};
  Result& result = search.result;
  result.needed = result.features = static_cast<std::uint32_t>(probes.size());
  if (std::min(probes.size(), object.features.size()) < TWISTOR_FIND_MIN_INLIERS) {
    result.reason = TWISTOR_FIND_FEW_FEATURES;
    return search;
  }
  const int shift = std::min(15 - bits_needed({std::max(object.width, object.height) - 1}), kMaxObjectShift);
  const Extent extent{(object.width - 1) << shift, (object.height - 1) << shift};
  std::vector<Pair> pairs = match_object(object.features, static_cast<std::uint32_t>(shift), probes, find.job);
  result.matches = static_cast<std::uint32_t>(std::ranges::count(pairs, TWISTOR_FIND_PAIR_MATCHED, &Pair::state));
  const std::optional<Model> hypothesis = best_hypothesis(choose_distinct(pairs), find.job, result);
  if (!hypothesis) {
    result.reason = TWISTOR_FIND_FEW_INLIERS;
    return search;
  }
  const Fit fit = refit(*hypothesis, pairs, find.job, result);
  const Rays rays = corner_rays(fit.model, extent);
  judge(fit, rays, find, result);
  if (result.found == 0) return search;
  result.visible = visible_share(pairs, extent);
  result.model_shift = static_cast<std::uint32_t>(shift);
  search.inliers = sorted_inliers(std::move(pairs));
  take_probes(rays, fit.model.origin, probes);
  return search;
}

}  // namespace

Outcome find_features(std::span<const Object> objects, std::span<const sift::Feature> frame, const twistor_find& find) {
  Outcome outcome{find.job};
  std::uint32_t features_before = 0;
  for (std::size_t number = 0; number < objects.size(); ++number) {
    const auto count = static_cast<std::uint32_t>(objects[number].features.size());
    std::vector<Probe> probes = make_probes(frame, find.job);
    for (std::uint32_t copy = 0; copy < find.job.copies; ++copy) {
      Result& result = outcome.searches.emplace_back(seek(objects[number], number, probes, find)).result;
      if (result.found == 0) break;
      result.first_pair = features_before * find.job.copies + copy * count;
    }
    features_before += count;
  }
  return outcome;
}

}  // namespace golden

Outcome Finder::golden_find(const Image& frame) {
  const twistor_find find = job_for(frame, sizes_of(objects_), options_);
  Object seen{frame.width, frame.height, sift::golden_features(frame, options_.sift, options_.mask)};
  Outcome outcome = golden::find_features(objects_, seen.features, find);
  for (Search& search : outcome.searches) {
    if (!options_.lists_inliers) search.inliers.clear();
  }
  if (follows_frames_) objects_ = {std::move(seen)};
  return outcome;
}

}  // namespace twistor::find
