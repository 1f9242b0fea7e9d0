#include "programs/dic/feature_guesses.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <utility>

#include "programs/match/match.hpp"
#include "programs/sift/host.hpp"

namespace twistor::dic {
namespace {

// One true match is enough for all that hangs together with it, so a sample of the reference's features does.
constexpr std::size_t kMostQueries = 512;
constexpr int kRatio = 75;

int nearest_pixel(double place) { return static_cast<int>(std::lround(place)); }

double x_of(const sift::Feature& feature) { return std::ldexp(feature.x + feature.x_offset / 16384.0, feature.octave); }
double y_of(const sift::Feature& feature) { return std::ldexp(feature.y + feature.y_offset / 16384.0, feature.octave); }

Guess guess_from(const sift::Feature& before, const sift::Feature& after, int half) {
  const double scale = std::ldexp(after.sigma, after.octave - before.octave) / before.sigma;
  const double turn = (after.angle - before.angle) * std::numbers::pi / 32768;
  const double along = scale * std::cos(turn);
  const double across = scale * std::sin(turn);
  const Motion motion{x_of(after) - x_of(before), y_of(after) - y_of(before), along - 1, -across, across, along - 1};
  const int x = nearest_pixel(x_of(before));
  const int y = nearest_pixel(y_of(before));
  return {x, y, half, motion.at(x - x_of(before), y - y_of(before))};
}

// Counts all the cycles of `work` under this name.
template <typename Work>
auto as_one_stage(Session& session, const std::string& name, Work work) {
  std::optional<RunStats> before = std::exchange(session.spent, std::nullopt);
  auto result = work();
  if (session.spent) session.spent->stages = {{name, session.spent->cycles}};
  if (before) session.spent = *before += session.spent.value_or(RunStats{});
  return result;
}

std::vector<sift::Feature> features_of(Session& session, const Image& image, const sift::Options& options) {
  if (session.is_golden()) return sift::golden_features(image, options);
  return as_one_stage(session, "sift", [&] { return sift::device_features(session, image, options); });
}

}  // namespace

std::vector<Guess> FeatureGuesses::find(const Image& target, int first_octave, int half, const Wanted& is_wanted) {
  const sift::Options options{.first_octave = first_octave};
  if (!by_first_octave_.contains(first_octave))
    by_first_octave_[first_octave] = features_of(*session_, *reference_, options);
  std::vector<sift::Feature> wanted = by_first_octave_[first_octave];
  std::erase_if(wanted, [&](const sift::Feature& each) {
    return !is_wanted(nearest_pixel(x_of(each)), nearest_pixel(y_of(each)));
  });
  if (wanted.empty()) return {};

  const std::size_t stride = (wanted.size() + kMostQueries - 1) / kMostQueries;
  const std::vector<sift::Feature> found = features_of(*session_, target, options);
  match::Job job{{}, {}, kRatio};
  for (std::size_t n = 0; n < wanted.size(); n += stride) job.queries.push_back(wanted[n].descriptor);
  for (const sift::Feature& each : found) job.descriptors.push_back(each.descriptor);
  std::vector<match::Match> matches = as_one_stage(
      *session_, "match", [&] { return session_->compute(job, match::golden_matches, match::device_matches); });
  std::ranges::stable_sort(matches, {}, &match::Match::squared_distance);

  return transformed(matches, [&](const match::Match& each) {
    return guess_from(wanted[each.query * stride], found[each.nearest], half);
  });
}

}  // namespace twistor::dic
