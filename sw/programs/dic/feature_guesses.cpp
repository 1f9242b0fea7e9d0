#include "programs/dic/feature_guesses.hpp"

#include <algorithm>
#include <cmath>

namespace twistor::dic {
namespace {

// One true match is enough for all that hangs together with it, so a sample of the reference's features does.
constexpr std::size_t kMostQueries = 512;
constexpr int kRatio = 75;

int nearest_pixel(double place) { return static_cast<int>(std::lround(place)); }

Guess guess_from(const Keypoint& before, const Keypoint& after, int half) {
  const double along = after.sigma / before.sigma * std::cos(after.angle - before.angle);
  const double across = after.sigma / before.sigma * std::sin(after.angle - before.angle);
  const Motion motion{after.x - before.x, after.y - before.y, along - 1, -across, across, along - 1};
  const int x = nearest_pixel(before.x);
  const int y = nearest_pixel(before.y);
  return {x, y, half, motion.at(x - before.x, y - before.y)};
}

}  // namespace

std::vector<Keypoint> FeatureGuesses::keypoints(const Image& image, int first_octave) {
  return to_keypoints(correlator_->features(image, {.first_octave = first_octave}));
}

std::vector<Guess> FeatureGuesses::find(const Image& target, int first_octave, int half, const Wanted& is_wanted) {
  if (!by_first_octave_.contains(first_octave)) by_first_octave_[first_octave] = keypoints(*reference_, first_octave);
  std::vector<Keypoint> wanted = by_first_octave_[first_octave];
  std::erase_if(wanted, [&](const Keypoint& each) { return !is_wanted(nearest_pixel(each.x), nearest_pixel(each.y)); });
  if (wanted.empty()) return {};

  const std::size_t stride = (wanted.size() + kMostQueries - 1) / kMostQueries;
  const std::vector<Keypoint> found = keypoints(target, first_octave);
  match::Job job{{}, {}, kRatio};
  for (std::size_t n = 0; n < wanted.size(); n += stride) job.queries.push_back(wanted[n].descriptor);
  for (const Keypoint& each : found) job.descriptors.push_back(each.descriptor);
  std::vector<match::Match> matches = correlator_->matches(job);
  std::ranges::stable_sort(matches, {}, &match::Match::squared_distance);

  std::vector<Guess> guesses(matches.size());
  std::ranges::transform(matches, guesses.begin(), [&](const match::Match& each) {
    return guess_from(wanted[each.query * stride], found[each.nearest], half);
  });
  return guesses;
}

}  // namespace twistor::dic
