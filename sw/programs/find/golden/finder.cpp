#include <algorithm>
#include <utility>

#include "programs/find/golden/stages.hpp"
#include "programs/find/job.hpp"

namespace twistor::find {
namespace {

class GoldenFinder final : public Finder {
 public:
  GoldenFinder(std::optional<Object> object, Options options)
      : follows_frames_(!object), object_(std::move(object).value_or(Object{})), options_(std::move(options)) {}

  Outcome find(const Image& frame, const std::optional<Buffer>& /*pixels*/) override {
    const twistor_find_job job = job_for(frame, object_.width, object_.height, object_.features.size(), options_);
    Object seen{frame.width, frame.height, sift::golden_features(frame, options_.sift, options_.mask)};
    Outcome outcome = golden::find_features(object_.features, seen.features, job);
    if (!options_.lists_inliers) outcome.inliers.clear();
    if (follows_frames_) object_ = std::move(seen);
    return outcome;
  }

 private:
  bool follows_frames_;
  Object object_;
  Options options_;
};

}  // namespace

Outcome golden::find_features(std::span<const sift::Feature> object, std::span<const sift::Feature> frame,
                              const Job& job) {
  Outcome outcome{job, {}, {}, {}};
  twistor_find_result& result = outcome.result;
  result.needed = result.features = static_cast<std::uint32_t>(frame.size());
  std::vector<Pair> pairs = match_object(object, frame, job);
  result.matches = static_cast<std::uint32_t>(pairs.size());

  std::optional<Model> model = best_hypothesis(choose_distinct(pairs), job, result);
  if (model) model = refit(*model, pairs, job, result);
  if (!model) return outcome;
  const std::optional<Corners> corners = place_corners(*model, job);
  if (!corners || !is_outline(*corners, job)) return outcome;

  const auto narrow = [](Wide value) { return static_cast<std::int32_t>(value); };
  const Pair& origin = model->origin;
  result.found = 1;
  std::ranges::transform(model->terms, std::begin(result.model), narrow);
  std::ranges::transform(std::array{origin.object_x, origin.object_y, origin.frame_x, origin.frame_y},
                         std::begin(result.origin), [](int place) { return place << 16; });
  std::ranges::transform(*corners, std::begin(result.corners), narrow);
  outcome.inliers = sorted_inliers(std::move(pairs));
  return outcome;
}

std::unique_ptr<Finder> golden_finder(std::optional<Object> object, const Options& options) {
  return std::make_unique<GoldenFinder>(std::move(object), options);
}

}  // namespace twistor::find
