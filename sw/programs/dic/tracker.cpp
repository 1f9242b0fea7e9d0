#include "programs/dic/tracker.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <utility>

namespace twistor::dic {

bool Tracker::Site::is_lost() const {
  return in_region && (estimate.verdict == Verdict::Poor || estimate.verdict == Verdict::Ambiguous);
}

void Tracker::Usual::add(double value) {
  values_.push_back(value);
  if (!std::has_single_bit(values_.size())) return;
  const auto middle = values_.begin() + std::ssize(values_) / 2;
  std::ranges::nth_element(values_, middle);
  median_ = *middle;
}

Tracker::Tracker(Correlator& correlator, const Job& job, const Image& target, FeatureGuesses& features)
    : job_(&job),
      target_(&target),
      features_(&features),
      columns_(grid(job, target.width)),
      rows_(grid(job, target.height)),
      fitter_(correlator, job),
      verifier_(fitter_, columns_.size() * rows_.size()) {
  for (const int y : rows_) {
    for (const int x : columns_) sites_.push_back({{{x, y, job.subset / 2}}, fitter_.in_region(x, y)});
  }
}

Field Tracker::track(const Field& earlier) {
  bool has_looked_far = false;
  const auto look_far = [&] {
    if (std::exchange(has_looked_far, true)) return;
    start_from_earlier(earlier);
    if (is_any_lost()) start_from_features(0);
    if (!noise_.is_known()) start_from_features(-1);
  };

  // The middle point first, then ever finer grids of those that trust has not reached.
  constexpr std::size_t kSearchesInVain = 8;
  std::size_t searches = 0;
  for (auto stride = std::bit_ceil(std::max(columns_.size(), rows_.size())); stride > 0; stride /= 2) {
    searches += search(static_cast<int>(stride));
    if (searches >= kSearchesInVain && !noise_.is_known()) look_far();
  }
  if (is_any_lost()) look_far();
  drop_bent();

  Field field{{}, fitter_.iterations()};
  for (const Site& site : sites_) {
    const Estimate& found = site.estimate;
    if (site.in_region)
      field.points.push_back(
          {found.x, found.y, found.verdict, found.zncc, found.converged() ? found.motion : Motion{}});
  }
  return field;
}

// Searches the target around each open point of a coarser grid, and where a neighbour expects it. Returns how often.
std::size_t Tracker::search(int stride) {
  const int range = job_->max_shift == 0 ? job_->range : std::min(job_->range, job_->max_shift);
  std::vector<Search> searches;
  std::vector<Guess> guesses;
  const auto search_around = [&](const Guess& guess) {
    const std::optional<Subset> subset = fitter_.place(guess);
    if (!subset) return;
    const auto [dx, dy] = whole_pixels(guess.motion);
    if (const auto window = fitter_.clipped({*subset, {dx - range, dy - range}, {dx + range, dy + range}}, 0)) {
      searches.push_back(*window);
      guesses.push_back(guess);
    }
  };
  for (Site& site : sites_) {
    const Guess still{site.estimate.x, site.estimate.y, site.estimate.half};
    const int pitch = stride * job_->step;
    if ((still.x - columns_[columns_.size() / 2]) % pitch != 0 || (still.y - rows_[rows_.size() / 2]) % pitch != 0)
      continue;
    if (!site.is_open() || std::exchange(site.is_searched, true)) continue;
    search_around(still);
    if (site.expected && 2 * distance(site.expected->motion, {}) > range) search_around(*site.expected);
  }
  const std::vector<Shift> shifts = fitter_.correlator().search(searches);
  for (std::size_t n = 0; n < shifts.size(); ++n) {
    guesses[n].motion.u = shifts[n].dx;
    guesses[n].motion.v = shifts[n].dy;
  }
  adopt(guesses);
  return searches.size();
}

void Tracker::start_from_earlier(const Field& earlier) {
  for (const FieldPoint& point : earlier.points) {
    if (point.converged() && nearest(point.x, point.y).is_lost())
      adopt({{point.x, point.y, job_->subset / 2, point.motion}});
  }
}

void Tracker::start_from_features(int first_octave) {
  const auto is_wanted = [this](int x, int y) { return fitter_.in_region(x, y) && nearest(x, y).is_lost(); };
  for (const Guess& guess : features_->find(*target_, first_octave, job_->subset / 2, is_wanted)) {
    if (!is_wanted(guess.x, guess.y)) continue;

    // A feature's angle and scale are too rough to predict even the nearest point of the grid.
    const Estimate at_feature = fitter_.estimate({guess}).front();
    const Estimate& point = nearest(guess.x, guess.y).estimate;
    if (at_feature.converged()) adopt({at_feature.guess_at(point.x, point.y)});
  }
}

// Fits guesses that no neighbour vouches for, and spreads trust from those that prove right.
void Tracker::adopt(const std::vector<Guess>& guesses) {
  constexpr double kNear = 8;
  std::vector<Estimate> estimates = fitter_.estimate(guesses);
  std::ranges::stable_sort(estimates, std::greater{}, &Estimate::zncc);
  for (const Estimate& estimate : estimates) {
    Site& site = nearest(estimate.x, estimate.y);
    if (!site.is_open()) continue;
    Verdict verdict = estimate.verdict;
    if (estimate.converged() && !is_believable(estimate)) verdict = Verdict::Poor;
    if (verdict == Verdict::Converged && !was_expected(site, estimate)) {
      const bool is_near =
          site.expected && site.is_beside_trusted && distance(estimate.motion, site.expected->motion) < kNear;
      verdict = verifier_.verify(estimate, is_near);
    }
    if (verdict == Verdict::Converged) {
      trust(site, estimate);
      spread({&site});
    } else if (site.estimate.verdict == Verdict::Poor) {
      reject(site, estimate, verdict);
    }
  }
}

// Points out of view pass the prediction on, so that those beyond them are known to be out of view as well.
void Tracker::spread(std::vector<Site*> front) {
  while (!front.empty()) {
    const std::vector<Site*> reached = predict_around(std::exchange(front, {}));
    const auto guesses = transformed(reached, [](const Site* site) { return site->expected.value_or(Guess{}); });
    const std::vector<Estimate> estimates = fitter_.estimate(guesses);
    for (std::size_t n = 0; n < reached.size(); ++n) {
      Site& site = *reached[n];
      const Estimate& estimate = estimates[n];
      if (estimate.converged() && was_expected(site, estimate) && is_believable(estimate)) {
        trust(site, estimate);
      } else {
        reject(site, estimate, estimate.converged() ? Verdict::Poor : estimate.verdict);
      }
      if (!site.is_open() || estimate.verdict == Verdict::OutOfView) front.push_back(&site);
    }
  }
}

// Gives the open neighbours of the front a guess from the best point beside them. Returns those to which it is news.
std::vector<Tracker::Site*> Tracker::predict_around(std::vector<Site*> front) {
  constexpr double kSameStart = 0.25;
  std::ranges::stable_sort(front, std::greater{}, [](const Site* site) { return site->estimate.zncc; });
  std::vector<Site*> reached;
  for (const Site* from : front) {
    const Estimate& known = from->estimate;
    for (const auto [dx, dy] : {Shift{1, 0}, {-1, 0}, {0, 1}, {0, -1}, {1, 1}, {-1, 1}, {1, -1}, {-1, -1}}) {
      Site& site = nearest(known.x + dx * job_->step, known.y + dy * job_->step);
      const Guess guess = known.guess_at(site.estimate.x, site.estimate.y);
      if (!site.is_open() || site.is_reached) continue;
      if (!known.converged() && (site.expected || fitter_.place(guess))) continue;
      if (site.expected && site.is_beside_trusted && distance(guess.motion, site.expected->motion) < kSameStart)
        continue;
      site.expected = guess;
      site.is_beside_trusted = known.converged();
      site.is_reached = true;
      reached.push_back(&site);
    }
  }
  for (Site* site : reached) site->is_reached = false;
  return reached;
}

// A subset astride a slip or a bend correlates well with a warp that is true of no part. Its middle then wants another.
// This comes last, when what is usual is best known, and after such points have led the way across a slip.
void Tracker::drop_bent() {
  constexpr double kMostMiss = 0.2;
  const int half = std::max(job_->subset / 4, kMinSubset / 2);
  std::vector<Estimate*> suspects;
  std::vector<Guess> middles;
  for (Site& site : sites_) {
    if (!site.estimate.converged() || site.estimate.slack < 1.5 * kMostMiss) continue;
    suspects.push_back(&site.estimate);
    middles.push_back({site.estimate.x, site.estimate.y, half, site.estimate.motion});
  }
  const std::vector<Estimate> estimates = fitter_.estimate(middles);
  for (std::size_t n = 0; n < estimates.size(); ++n) {
    const Estimate& middle = estimates[n];
    Estimate& whole = *suspects[n];
    const auto misses = [&](double error) {
      return distance(middle.motion, whole.motion) > std::max(kMostMiss, 6 * error) ||
             half * bend(middle.motion, whole.motion) > std::max(kMostMiss, 10 * error);
    };

    // If the residual may be noise, the point has the benefit of the doubt.
    const bool is_bent =
        is_usual(whole) ? middle.converged() && misses(middle.error) : !middle.converged() || misses(0);
    if (is_bent) whole.verdict = Verdict::Bent;
  }
}

// A residual that is usual for these images, in itself or for the subset's contrast, is noise and averages out. One
// beyond that, as at a crack or a shadow, biases the fit.
bool Tracker::is_usual(const Estimate& estimate) const {
  return noise_.admits(estimate.noise) || misfit_.admits(1 - estimate.zncc);
}

bool Tracker::is_believable(const Estimate& estimate) const {
  if (!fitter_.is_within_bound(estimate.motion)) return false;
  return is_usual(estimate) || (estimate.zncc >= 0.9 && estimate.doubt < 0.2);
}

bool Tracker::was_expected(const Site& site, const Estimate& estimate) const {
  return site.expected && site.is_beside_trusted && continues(estimate.motion, site.expected->motion, job_->step);
}

bool Tracker::is_any_lost() const { return std::ranges::any_of(sites_, &Site::is_lost); }

void Tracker::trust(Site& site, const Estimate& estimate) {
  site.estimate = estimate;
  noise_.add(estimate.noise);
  misfit_.add(1 - estimate.zncc);
}

void Tracker::reject(Site& site, const Estimate& estimate, Verdict verdict) {
  site.estimate = estimate;
  site.estimate.verdict = verdict;
}

Tracker::Site& Tracker::nearest(int x, int y) {
  const auto index = [&](const std::vector<int>& centres, int place) {
    return static_cast<std::size_t>(
        (std::clamp(place, centres.front(), centres.back()) - centres.front() + job_->step / 2) / job_->step);
  };
  return sites_[index(rows_, y) * columns_.size() + index(columns_, x)];
}

}  // namespace twistor::dic
