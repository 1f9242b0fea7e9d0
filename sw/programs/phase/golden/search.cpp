// Iterates on the shifts, and judges whether the frames bear them out. docs/use/phase.md lists the limits.

#include "programs/phase/golden/stages.hpp"

namespace twistor::phase {
namespace {

constexpr std::uint32_t kPatience = 8;  // iterations, after which a search that fails and makes no headway ends
constexpr float kLeastCoverage = 0.25F;
constexpr float kMostNoise = 0.12F;  // twice the variance of the phase; a foreign frame gives a little more

// The frames differ by one pattern, and by no second that stands out from rounding, or has both this share and more
// than noise would give it.
bool has_one_pattern(const Evidence& evidence, float share) {
  return evidence.weaker < evidence.patterns * 4e-4F ||
         (evidence.weaker < evidence.patterns * share && evidence.weaker < evidence.noise * 5);
}

// From 1, a frame whose misfit is over 0.25 B, and 2.5 times that of the others; or 0. The fit follows a frame more
// closely the further its shift is from the others, which is allowed for.
std::uint32_t stray_frame(const Evidence& evidence, const Fit& fit) {
  const std::size_t frames = fit.centred.size();
  if (frames < 5) return 0;
  // A few frames may have only four different shifts, and then a camera's curve looks like one stray frame.
  float worst = frames < 8 ? 0.4F : 0.0625F;
  std::uint32_t stray = 0;
  for (std::uint32_t n = 0; n < frames; ++n) {
    const float freedom = 1.01F - fit.share - dot(fit.centred[n], fit.noise * fit.centred[n]);
    const float misfit = evidence.misfits[n] * reciprocal(freedom);
    if (misfit > worst) {
      worst = misfit;
      stray = n + 1;
    }
  }
  return worst * static_cast<float>(frames - 4) > (evidence.misfit - worst) * 6.25F ? stray : 0;
}

// The covariance of (p, q), less the slow changes. A little more on the diagonal outweighs rounding.
Symmetric swing_of(const Evidence& evidence) {
  const Matrix& features = evidence.features;
  return {features[kP][kP] + 1e-6F, features[kP][kQ], features[kQ][kQ] + 1e-6F};
}

// About the smaller eigenvalue: 0.25 for whole fringes.
float least_of(const Symmetric& swing) { return std::max(0.0F, determinant(swing) * reciprocal(trace(swing))); }

// From 1, a frame that varies far less than fringes do at any shift, as a black one does; or 0.
std::uint32_t blank_frame(const Evidence& evidence, const Fit& fit) {
  const Matrix& features = evidence.features;
  const Symmetric swing = swing_of(evidence);
  const Vector with_a{features[kP][kA], features[kQ][kA]};
  for (std::uint32_t n = 0; n < fit.centred.size(); ++n) {
    const Vector shift = fit.centred[n] + fit.mean;
    const float variance = features[kA][kA] + dot(shift, swing * shift + with_a + with_a);
    if (variance + 1e-4F < least_of(swing) * 0.3F) return n + 1;
  }
  return 0;
}

// A frame that is too bright or too dark moves the circle of (p, q) off its centre, so that B follows the phase. It
// takes whole fringes to tell that from a B that is uneven.
bool is_off_centre(const Evidence& evidence) {
  const Symmetric swing = swing_of(evidence);
  const Vector with_b{evidence.features[kP][kB], evidence.features[kQ][kB]};
  return least_of(swing) > 0.06F && dot(with_b, inverse(swing) * with_b) > 0.022F;
}

// The square of the furthest that a shift lies from its counterpart.
float distance(const Shifts& a, const Shifts& b) {
  float most = 0;
  for (std::size_t n = 0; n < a.size(); ++n) most = std::max(most, square(a[n] - b[n]));
  return most;
}

// Moves the result's shifts, and keeps the first where it started.
class Search {
 public:
  Search(const Job& job, const Ranges& ranges, Result& result)
      : job_(job), ranges_(ranges), result_(result), start_(result.shifts) {}

  Status find_shifts() {
    const Status status = try_shifts();
    return status == Status::kGood ? iterate() : status;
  }

  // Given shifts stand unless they do not fit, or a search from them clearly finds better ones.
  Status check_shifts() {
    Status status = try_shifts();
    if (status != Status::kGood) return status;
    const bool is_flat = evidence_.coverage < kLeastCoverage;
    if (is_flat) step_.print = 0;
    status = judge_fit(kMostNoise, 0.12F);
    if (status != Status::kGood) return status;
    // A lamp that flickers on a still scene looks just like faint fringes with one phase everywhere.
    if (is_flat) return ranges_.is_faint && has_one_pattern(evidence_, 1) ? Status::kFlicker : Status::kGood;

    const float given_noise = evidence_.noise;
    if (iterate() != Status::kGood || evidence_.noise * 4 >= given_noise) return Status::kGood;
    return distance(result_.shifts, start_) > step_.doubt * 10 + 0.04F ? Status::kOtherShifts : Status::kGood;
  }

 private:
  [[nodiscard]] bool is_at_guess() const { return job_.shifts.empty() && result_.iterations == 1; }

  // One pass over the pixels, and the step that it suggests.
  Status try_shifts() {
    const std::optional<Fit> fit = weigh_frames(result_.shifts);
    if (!fit) return Status::kTooFewShifts;
    fit_ = *fit;
    const Sums sums = sum_products(job_, ranges_, fit_);
    if (sums.features[kB][kB] == 0) return Status::kNoFringes;
    evidence_ = weigh_evidence(sums, fit_);
    ++result_.iterations;
    step_ = is_at_guess() ? Step{whitened_shifts(evidence_)} : corrected_shifts(evidence_, fit_);
    return Status::kGood;
  }

  // Returns whether the shifts have settled.
  bool take_step() {
    const Vector turn = start_.front() * conjugate(step_.shifts.front());
    for (Vector& shift : step_.shifts) shift = shift * turn;
    const bool has_settled = !is_at_guess() && distance(step_.shifts, result_.shifts) <= squared_tolerance(job_);
    result_.shifts = step_.shifts;
    return has_settled;
  }

  Status iterate() {
    float last_doubt = 0;
    while (true) {
      const bool has_settled = take_step();
      Status status = judge_shifts();
      const bool is_stuck = result_.iterations >= kPatience && step_.doubt > last_doubt * 0.95F;
      if (has_settled || (is_stuck && status != Status::kGood)) return status;
      if (result_.iterations >= job_.iteration_limit) return Status::kUnconverged;
      last_doubt = step_.doubt;
      status = try_shifts();
      if (status != Status::kGood) return status;
    }
  }

  // Whether the fit explains the frames. Fringes that are left in A or B say no, however small the misfit. Three frames
  // leave no misfit at all, so there the look of the light stands in for it, and understates the error.
  Status judge_fit(float most_noise, float most_print) {
    const bool is_exact = start_.size() == 3;
    result_.stray_frame = is_exact ? blank_frame(evidence_, fit_) : stray_frame(evidence_, fit_);
    if (result_.stray_frame != 0) return Status::kStrayFrame;
    const float phase_noise = evidence_.noise * trace(fit_.noise);
    if (job_.shifts.empty() || result_.iterations == 1) result_.phase_noise = phase_noise;
    if (phase_noise > (is_exact ? most_noise * 0.83F : most_noise)) return Status::kNoFringes;
    if (is_exact && is_off_centre(evidence_)) return Status::kFlicker;
    return step_.print > 0.6F && step_.print * step_.doubt > most_print ? Status::kNoFringes : Status::kGood;
  }

  // Whether the frames also fix the shifts.
  Status judge_shifts() {
    const float coverage = evidence_.coverage;
    if (has_one_pattern(evidence_, 0.05F) || coverage < kLeastCoverage) return Status::kTooFewShifts;
    const Status status = judge_fit(coverage * kMostNoise, 0.005F);
    return status == Status::kGood && step_.doubt > coverage * coverage * coverage * 0.16F ? Status::kUncertain
                                                                                           : status;
  }

  const Job& job_;
  const Ranges& ranges_;
  Result& result_;
  Shifts start_;
  Fit fit_;
  Evidence evidence_;
  Step step_;
};

}  // namespace

Result golden_phases(const Job& job) {
  check(job);
  Result result{.shifts = starting_shifts(job)};
  const std::optional<Ranges> ranges = measure_ranges(job);
  if (!ranges) return result;
  result.least_range = ranges->least;
  Search search(job, *ranges, result);
  result.status = job.shifts.empty() ? search.find_shifts() : search.check_shifts();
  if (result.status != Status::kGood) return result;

  if (!job.shifts.empty()) {
    result.shifts = starting_shifts(job);
  } else if (std::signbit(result.shifts[1].y)) {
    std::ranges::transform(result.shifts, result.shifts.begin(), conjugate);
  }
  if (const std::optional<Fit> fit = weigh_frames(result.shifts)) {
    write_phases(job, *ranges, *fit, result);
  } else {
    result.status = Status::kTooFewShifts;
  }
  return result;
}

}  // namespace twistor::phase
