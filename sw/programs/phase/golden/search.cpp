// Iterates on the shifts, and judges whether the frames bear them out. docs/phase.md lists the limits.

#include "programs/phase/golden/stages.hpp"

namespace twistor::phase {
namespace {

constexpr std::uint32_t kPatience = 8;  // iterations, after which a search that fails and makes no headway ends
constexpr float kLeastCoverage = 0.25F;

// The frames differ by one pattern, and by no second that stands out from rounding or from the noise.
bool has_one_pattern(const Evidence& evidence) {
  return evidence.weaker < evidence.patterns * 4e-4F ||
         (evidence.weaker < evidence.patterns * 0.05F && evidence.weaker < evidence.noise * 5);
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

// Whether the fit explains the frames. Fringes that are left in A or B mean that it does not, however small the misfit.
Status judge_fit(const Evidence& evidence, const Fit& fit, const Step& step, float most_noise, float most_print,
                 Result& result) {
  result.stray_frame = stray_frame(evidence, fit);
  if (result.stray_frame != 0) return Status::kStrayFrame;
  if (evidence.noise * trace(fit.noise) > most_noise) return Status::kNoFringes;
  return step.print > 0.6F && step.print * step.doubt > most_print ? Status::kNoFringes : Status::kGood;
}

// Whether the frames also fix the shifts.
Status judge_shifts(const Evidence& evidence, const Fit& fit, const Step& step, Result& result) {
  if (has_one_pattern(evidence) || evidence.coverage < kLeastCoverage) return Status::kTooFewShifts;
  const Status status = judge_fit(evidence, fit, step, evidence.coverage * 0.12F, 0.005F, result);
  return status == Status::kGood && step.doubt > evidence.coverage * evidence.coverage * evidence.coverage * 0.16F
             ? Status::kUncertain
             : status;
}

// The square of the furthest that a shift lies from its counterpart.
float distance(const Shifts& a, const Shifts& b) {
  float most = 0;
  for (std::size_t n = 0; n < a.size(); ++n) most = std::max(most, square(a[n] - b[n]));
  return most;
}

// Leaves the shifts in the result, with the first where it started. Given shifts are searched from too, as a check:
// they stand unless they do not fit, or the frames clearly show others.
Status search(const Job& job, const Ranges& ranges, Result& result) {
  const bool are_given = !job.shifts.empty();
  const Shifts start = starting_shifts(job);
  Shifts& shifts = result.shifts;
  float given_noise = 0;
  float last_doubt = 0;
  while (true) {
    const bool is_first = result.iterations == 0;
    const std::optional<Fit> fit = weigh_frames(shifts);
    if (!fit) return are_given && !is_first ? Status::kGood : Status::kTooFewShifts;
    const Sums sums = sum_products(job, ranges, *fit);
    if (sums.features[kB][kB] == 0) return Status::kNoFringes;
    const Evidence evidence = weigh_evidence(sums, *fit);
    ++result.iterations;

    const bool is_guess = is_first && !are_given;
    Step step = is_guess ? Step{whitened_shifts(evidence)} : corrected_shifts(evidence, *fit);
    if (are_given && is_first) {
      given_noise = evidence.noise;
      const bool is_flat = evidence.coverage < kLeastCoverage;
      if (is_flat) step.print = 0;
      const Status status = judge_fit(evidence, *fit, step, 0.18F, 0.12F, result);
      if (status != Status::kGood || is_flat) return status;
    }
    const Vector turn = start.front() * conjugate(step.shifts.front());
    for (Vector& shift : step.shifts) shift = shift * turn;
    const bool has_settled = !is_guess && distance(step.shifts, shifts) <= squared_tolerance(job);
    shifts = step.shifts;

    const Status status = judge_shifts(evidence, *fit, step, result);
    const bool is_hopeless =
        status != Status::kGood && result.iterations >= kPatience && step.doubt > last_doubt * 0.95F;
    last_doubt = step.doubt;
    if (!has_settled && !is_hopeless) {
      if (result.iterations < job.iteration_limit) continue;
      return are_given ? Status::kGood : Status::kUnconverged;
    }
    if (!are_given) return status;
    const bool are_others = status == Status::kGood && evidence.noise * 4 < given_noise &&
                            distance(shifts, start) > step.doubt * 10 + 0.04F;
    return are_others ? Status::kOtherShifts : Status::kGood;
  }
}

}  // namespace

Result golden_phases(const Job& job) {
  check(job);
  Result result{.shifts = starting_shifts(job)};
  const std::optional<Ranges> ranges = measure_ranges(job);
  if (!ranges) return result;
  result.least_range = ranges->least;
  result.status = search(job, *ranges, result);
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
