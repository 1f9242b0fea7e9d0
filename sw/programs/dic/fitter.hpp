// Asks the correlator for fits in the terms of points and motions, and judges each fit by itself.
#pragma once

#include <cmath>
#include <optional>
#include <vector>

#include "programs/dic/correlator.hpp"

namespace twistor::dic {

// A point of the reference, and how it may have moved.
struct Guess {
  int x = 0;
  int y = 0;
  int half = 0;  // of the subset to fit
  Motion motion{};
};

struct Estimate : Guess {
  Subset subset{};                  // it holds the point, but at an edge it is not centred there
  Verdict verdict = Verdict::Poor;  // never Ambiguous: a fit by itself does not show that
  double zncc = 0;
  double noise = 0;  // the variance of what the fit leaves unexplained
  double error = 0;  // the standard error of the displacement in pixels, if that is noise
  double doubt = 0;  // the error to expect, if it is another pattern
  double slack = 0;  // how far the pixels may lie from where the warp has them, if it is all motion

  [[nodiscard]] bool converged() const { return verdict == Verdict::Converged; }

  // What it predicts for another point.
  [[nodiscard]] Guess guess_at(int other_x, int other_y) const {
    return {other_x, other_y, half, motion.at(other_x - x, other_y - y)};
  }
};

inline Shift whole_pixels(const Motion& motion) {
  return {static_cast<int>(std::lround(motion.u)), static_cast<int>(std::lround(motion.v))};
}

// How far two motions differ: in pixels at the point, and in the derivative that differs most.
double distance(const Motion& one, const Motion& other);
double bend(const Motion& one, const Motion& other);

// Whether a fit has ended where a point `pixels` away predicted it, and so on the same peak of the correlation.
bool continues(const Motion& found, const Motion& predicted, double pixels);

class Fitter {
 public:
  Fitter(Correlator& correlator, const Job& job);

  [[nodiscard]] const Job& job() const { return *job_; }
  [[nodiscard]] Correlator& correlator() const { return *correlator_; }
  [[nodiscard]] std::int64_t iterations() const { return iterations_; }
  [[nodiscard]] bool in_region(int x, int y) const;
  [[nodiscard]] bool is_within_bound(const Motion& motion) const;  // the job's max_shift

  // The subset nearest to the point that is in both images, and as far within the region as any.
  [[nodiscard]] std::optional<Subset> place(const Guess& guess) const;

  // The part of a search that keeps its subset `margin` pixels from the edges, if any is left.
  [[nodiscard]] std::optional<Search> clipped(Search search, int margin) const;

  std::vector<Estimate> estimate(const std::vector<Guess>& guesses);

  // Fits exactly these subsets, each centred on its guess, and judges nothing but convergence.
  std::vector<Estimate> try_out(const std::vector<Guess>& guesses, int iteration_limit = kIterationLimit);

 private:
  struct Suspect {
    Estimate* estimate = nullptr;
    Motion slide;  // the warp that changes its subset least
  };

  void drop_sliding(const std::vector<Suspect>& suspects);
  std::vector<Fit> fit(const std::vector<Guess>& guesses, int iteration_limit);
  [[nodiscard]] int pixels_outside(Subset subset) const;
  [[nodiscard]] bool is_in_view(Subset subset, const Motion& motion) const;

  Correlator* correlator_;
  const Job* job_;
  std::vector<int> outside_before_;  // the pixels outside the region, above and left of each corner of a pixel
  std::int64_t iterations_ = 0;
};

}  // namespace twistor::dic
