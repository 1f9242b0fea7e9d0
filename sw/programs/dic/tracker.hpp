// Finds where the points of the grid have gone in one target. Trust starts at a match that has been verified, and
// spreads from each point to those neighbours that have moved as it predicts.
#pragma once

#include <optional>
#include <vector>

#include "programs/dic/feature_guesses.hpp"
#include "programs/dic/verifier.hpp"

namespace twistor::dic {

class Tracker {
 public:
  // The correlator must be comparing the job's reference with this target.
  Tracker(Correlator& correlator, const Job& job, const Image& target, FeatureGuesses& features);

  // Call it once. `earlier` is the field of the series' previous target, or an empty one. Leaves out the strain.
  Field track(const Field& earlier);

 private:
  struct Site {
    Estimate estimate;  // its verdict is Converged only once it is trusted
    bool in_region = false;
    bool is_searched = false;
    std::optional<Guess> expected{};  // the last guess that came from a neighbour
    bool is_beside_trusted = false;   // that neighbour is trusted, and not just another point out of view
    bool is_reached = false;          // by the wave that is being gathered

    [[nodiscard]] bool is_open() const { return in_region && !estimate.converged(); }
    [[nodiscard]] bool is_lost() const;
  };

  // The median of what has been added, as it was when their number last doubled.
  class Usual {
   public:
    void add(double value);
    [[nodiscard]] bool is_known() const { return !values_.empty(); }
    [[nodiscard]] bool admits(double value) const { return !is_known() || value < 3 * median_; }

   private:
    std::vector<double> values_;
    double median_ = 0;
  };

  std::size_t search(int stride);
  void start_from_earlier(const Field& earlier);
  void start_from_features(int first_octave);
  void adopt(const std::vector<Guess>& guesses);
  void spread(std::vector<Site*> front);
  std::vector<Site*> predict_around(std::vector<Site*> front);
  void drop_bent();
  [[nodiscard]] bool is_usual(const Estimate& estimate) const;
  [[nodiscard]] bool is_believable(const Estimate& estimate) const;
  [[nodiscard]] bool was_expected(const Site& site, const Estimate& estimate) const;
  [[nodiscard]] bool is_any_lost() const;
  void trust(Site& site, const Estimate& estimate);
  static void reject(Site& site, const Estimate& estimate, Verdict verdict);
  Site& nearest(int x, int y);

  const Job* job_;
  const Image* target_;
  FeatureGuesses* features_;
  std::vector<int> columns_;
  std::vector<int> rows_;
  Fitter fitter_;
  Verifier verifier_;
  std::vector<Site> sites_;  // row by row
  Usual noise_;              // of the trusted points
  Usual misfit_;
};

}  // namespace twistor::dic
