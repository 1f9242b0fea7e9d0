#include "programs/dic/fitter.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <numbers>

namespace twistor::dic {
namespace {

constexpr double kLeastZncc = 0.7;
constexpr double kZnccPrecision = 1e-4;
constexpr double kLargestError = 0.12;  // the standard error of a displacement, in pixels
constexpr double kSlide = 2.5;          // pixels
constexpr double kStriped = 6;          // an anisotropy

Start start_from(const Guess& guess, int iteration_limit) {
  const auto fixed = [](double value) { return static_cast<std::int32_t>(std::lround(value * kOne)); };
  const Motion& motion = guess.motion;
  const Shift shift = whole_pixels(motion);
  return {{guess.x, guess.y, guess.half},
          shift,
          iteration_limit,
          {fixed(motion.u - shift.dx), fixed(1 + motion.ux), fixed(motion.uy), fixed(motion.v - shift.dy),
           fixed(motion.vx), fixed(1 + motion.vy)}};
}

Estimate estimate_of(const Guess& guess, const Fit& fit) {
  const auto real = [&](std::size_t n) { return fit.warp.at(n) / double{kOne}; };
  const Shift shift = whole_pixels(guess.motion);
  Estimate estimate{guess};
  estimate.motion = {shift.dx + real(0), shift.dy + real(3), real(1) - 1, real(2), real(4), real(5) - 1};
  estimate.subset = {guess.x, guess.y, guess.half};
  estimate.zncc = std::clamp(fit.correlation / 32768.0, -1.0, 1.0);
  if (fit.outcome == Outcome::Converged) estimate.verdict = Verdict::Converged;
  if (fit.outcome == Outcome::Featureless) estimate.verdict = Verdict::Featureless;
  return estimate;
}

// The direction in which a subset's texture fixes the displacement least.
struct Weakness {
  double grain = 0;       // the variance of the samples over that of their gradient this way, in square pixels
  double anisotropy = 0;  // that, over the same for the best direction
  Motion slide;           // the warp that goes a pixel this way and changes the subset least
};

Weakness weakness_of(const Fit& fit, int half) {
  const auto& [of_u, of_v] = fit.inverse_hessian;
  const double mean = (static_cast<double>(of_u[0]) + of_v[3]) / 2;
  const double largest = std::max(mean + std::hypot(of_u[0] - mean, of_u[3]), 1.0);
  const double angle = std::atan2(of_u[3], of_u[0] - mean) / 2;
  const auto part = [&](std::size_t n) {
    return (std::cos(angle) * fit.inverse_hessian[0].at(n) + std::sin(angle) * fit.inverse_hessian[1].at(n)) / largest;
  };
  const double unit = std::bit_ceil(static_cast<unsigned>(half + 1));
  return {std::ldexp(largest * fit.variance, -40),
          largest / std::max(2 * mean - largest, 1.0),
          {part(0), part(3), part(1) / unit, part(2) / unit, part(4) / unit, part(5) / unit}};
}

// The motion after the subset has first been moved by `pixels` of a slide.
Motion slid(const Motion& motion, const Motion& slide, double pixels) {
  const auto across = [&](double x, double y) { return pixels * ((1 + motion.ux) * x + motion.uy * y); };
  const auto down = [&](double x, double y) { return pixels * (motion.vx * x + (1 + motion.vy) * y); };
  return {motion.u + across(slide.u, slide.v),    motion.v + down(slide.u, slide.v),
          motion.ux + across(slide.ux, slide.vx), motion.uy + across(slide.uy, slide.vy),
          motion.vx + down(slide.ux, slide.vx),   motion.vy + down(slide.uy, slide.vy)};
}

double misfit_of(const Estimate& estimate) { return std::max(1 - estimate.zncc, kZnccPrecision); }

// Gives a converged estimate its figures and its verdict. `point` is where its displacement is wanted.
void judge(Estimate& estimate, const Fit& fit, const Weakness& weakness, const Guess& point) {
  const double pixels = std::pow(2 * estimate.half + 1, 2);
  const double leverage = 1 + 3 * std::pow(std::hypot(point.x - estimate.x, point.y - estimate.y) / estimate.half, 2);
  const double error = std::sqrt(2 * misfit_of(estimate) * weakness.grain * leverage / pixels);
  estimate.error = error;
  estimate.slack = std::sqrt(2 * misfit_of(estimate) * weakness.grain);
  estimate.noise = 2 * misfit_of(estimate) * std::ldexp(fit.variance, fit.scale) / (pixels * pixels);
  estimate.doubt = error * std::sqrt(2 * std::numbers::pi * weakness.grain);  // one sample a speckle, not one a pixel

  // White noise gives the gradient 0.45 of the residual's variance, and that part fixes nothing.
  const double true_share = std::max(1 - 0.45 * estimate.slack * estimate.slack, 0.25);
  if (estimate.zncc < kLeastZncc || error > kLargestError * true_share) {
    const bool is_striped = estimate.zncc >= kLeastZncc && weakness.anisotropy > kStriped;
    estimate.verdict = is_striped ? Verdict::Featureless : Verdict::Poor;
    return;
  }

  // If the texture is all at one side, the slide pivots on it, and few pixels decide what happens at the centre.
  const Motion& slide = weakness.slide;
  const double pivoting = estimate.half * std::hypot(std::hypot(slide.ux, slide.uy), std::hypot(slide.vx, slide.vy));
  if (pivoting > 0.9 && estimate.doubt > 0.5) estimate.verdict = Verdict::Featureless;
}

// Noise has gradients too, and so have the steps of a sharp edge at a slant. Either would pass for texture along
// stripes or an edge.
bool may_lack_texture(const Estimate& estimate, const Weakness& weakness) {
  return weakness.anisotropy > 2.5 || estimate.slack > 0.6;
}

}  // namespace

double distance(const Motion& one, const Motion& other) { return std::hypot(one.u - other.u, one.v - other.v); }

double bend(const Motion& one, const Motion& other) {
  return std::max({std::abs(one.ux - other.ux), std::abs(one.uy - other.uy), std::abs(one.vx - other.vx),
                   std::abs(one.vy - other.vy)});
}

bool continues(const Motion& found, const Motion& predicted, double pixels) {
  return distance(found, predicted) < std::min(1 + pixels / 50, 2.0) && bend(found, predicted) < 0.2;
}

Fitter::Fitter(Correlator& correlator, const Job& job) : correlator_(&correlator), job_(&job) {
  if (job.mask.pixels.empty()) return;
  const auto pitch = static_cast<std::size_t>(job.mask.width) + 1;
  outside_before_.resize(pitch);
  for (int y = 0; y < job.mask.height; ++y) {
    outside_before_.push_back(0);
    for (int x = 0, in_row = 0; x < job.mask.width; ++x) {
      in_row += in_region(x, y) ? 0 : 1;
      outside_before_.push_back(outside_before_[outside_before_.size() - pitch] + in_row);
    }
  }
}

bool Fitter::is_within_bound(const Motion& motion) const {
  return job_->max_shift == 0 || std::max(std::abs(motion.u), std::abs(motion.v)) <= job_->max_shift + 0.5;
}

bool Fitter::in_region(int x, int y) const {
  const int width = job_->reference.width;
  if (x < 0 || y < 0 || x >= width || y >= job_->reference.height) return false;
  return job_->mask.pixels.empty() || job_->mask.pixels.begin()[y * width + x] != 0;
}

int Fitter::pixels_outside(Subset subset) const {
  if (outside_before_.empty()) return 0;
  const auto before = [&](int dx, int dy) {
    return outside_before_.begin()[(subset.y + dy) * (job_->mask.width + 1) + subset.x + dx];
  };
  const int first = -subset.half;
  const int end = subset.half + 1;
  return before(end, end) - before(first, end) - before(end, first) + before(first, first);
}

bool Fitter::is_in_view(Subset subset, const Motion& motion) const {
  constexpr double kRoomToMove = 1;
  const auto fits = [&](int centre, int side, double shift, double along, double across) {
    const double reach = subset.half * (std::abs(along) + std::abs(across)) + kRoomToMove;
    const int margin = subset.half + kGradientMargin;
    return centre >= margin && centre < side - margin && centre + shift - reach >= 1 &&
           centre + shift + reach <= side - 2;
  };
  return fits(subset.x, job_->reference.width, motion.u, 1 + motion.ux, motion.uy) &&
         fits(subset.y, job_->reference.height, motion.v, 1 + motion.vy, motion.vx);
}

std::optional<Subset> Fitter::place(const Guess& guess) const {
  if (!in_region(guess.x, guess.y)) return std::nullopt;
  const Subset centred{guess.x, guess.y, guess.half};
  if (is_in_view(centred, guess.motion) && pixels_outside(centred) == 0) return centred;

  std::optional<Subset> best;
  std::pair<int, int> least;
  for (int dy = -guess.half; dy <= guess.half; ++dy) {
    for (int dx = -guess.half; dx <= guess.half; ++dx) {
      const Subset subset{guess.x + dx, guess.y + dy, guess.half};
      if (!is_in_view(subset, guess.motion.at(dx, dy))) continue;
      if (const std::pair cost{pixels_outside(subset), dx * dx + dy * dy}; !best || cost < least) {
        best = subset;
        least = cost;
      }
    }
  }
  return best;
}

std::optional<Search> Fitter::clipped(Search search, int margin) const {
  const Subset subset = search.subset;
  const int reach = subset.half + margin;
  search.least = {std::max(search.least.dx, reach - subset.x), std::max(search.least.dy, reach - subset.y)};
  search.most = {std::min(search.most.dx, job_->reference.width - 1 - reach - subset.x),
                 std::min(search.most.dy, job_->reference.height - 1 - reach - subset.y)};
  if (search.least.dx > search.most.dx || search.least.dy > search.most.dy) return std::nullopt;
  return search;
}

std::vector<Fit> Fitter::fit(const std::vector<Guess>& guesses, int iteration_limit) {
  const auto starts = transformed(guesses, [&](const Guess& each) { return start_from(each, iteration_limit); });
  std::vector<Fit> fits = correlator_->fit(starts);
  for (const Fit& each : fits) iterations_ += each.iterations;
  return fits;
}

std::vector<Estimate> Fitter::try_out(const std::vector<Guess>& guesses, int iteration_limit) {
  std::vector<Estimate> estimates(guesses.size());
  std::ranges::transform(guesses, fit(guesses, iteration_limit), estimates.begin(), estimate_of);
  return estimates;
}

std::vector<Estimate> Fitter::estimate(const std::vector<Guess>& guesses) {
  std::vector<Estimate> estimates;
  std::vector<std::size_t> owners;
  std::vector<Guess> placed;
  for (const Guess& guess : guesses) {
    if (const std::optional<Subset> subset = place(guess)) {
      owners.push_back(estimates.size());
      placed.push_back({subset->x, subset->y, guess.half, guess.motion.at(subset->x - guess.x, subset->y - guess.y)});
    }
    estimates.push_back({guess, {}, Verdict::OutOfView});
  }

  std::vector<Suspect> suspects;
  const std::vector<Fit> fits = fit(placed, kIterationLimit);
  for (std::size_t n = 0; n < fits.size(); ++n) {
    const Guess& point = guesses[owners[n]];
    Estimate& estimate = estimates[owners[n]] = estimate_of(placed[n], fits[n]);
    const Weakness weakness = weakness_of(fits[n], point.half);
    if (estimate.converged()) judge(estimate, fits[n], weakness, point);
    if (estimate.converged() && may_lack_texture(estimate, weakness)) suspects.push_back({&estimate, weakness.slide});
    static_cast<Guess&>(estimate) = estimate.guess_at(point.x, point.y);
  }
  drop_sliding(suspects);
  return estimates;
}

// Real texture spoils the fit when the subset slides, by more than noise or the steps of its edges could.
void Fitter::drop_sliding(const std::vector<Suspect>& suspects) {
  // The misfit that each gains when it is moved this far, in the direction that hurts less.
  const auto costs = [&](double pixels, bool is_across) {
    std::vector<Guess> moves;
    for (const auto& [estimate, slide] : suspects) {
      for (const double sign : {-1, 1}) {
        Guess& move = moves.emplace_back(estimate->guess_at(estimate->subset.x, estimate->subset.y));
        move.motion = slid(move.motion, is_across ? Motion{-slide.v, slide.u} : slide, sign * pixels);
      }
    }
    const std::vector<Estimate> moved = try_out(moves, 1);
    std::vector<double> gains(suspects.size());
    for (std::size_t n = 0; n < gains.size(); ++n)
      gains[n] = suspects[n].estimate->zncc - std::max(moved[2 * n].zncc, moved[2 * n + 1].zncc);
    return gains;
  };
  const std::vector<double> along = costs(kSlide, false);
  const std::vector<double> one_across = costs(1, true);
  const std::vector<double> two_across = costs(2, true);
  for (std::size_t n = 0; n < suspects.size(); ++n) {
    // The cost grows with the square of the move if the texture is smooth, and in proportion if its edges are hard.
    const double hardness = std::clamp(4 * one_across[n] / std::max(two_across[n], kZnccPrecision) - 1, 0.0, 1.0);
    const double of_steps = 0.7 * hardness * hardness * one_across[n];
    Estimate& estimate = *suspects[n].estimate;
    if (along[n] < misfit_of(estimate) + 10 * kZnccPrecision + of_steps) estimate.verdict = Verdict::Featureless;
  }
}

}  // namespace twistor::dic
