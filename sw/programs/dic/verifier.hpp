// A good correlation does not prove a match: a grid has many, and among enough places some arise by chance. So a match
// that no trusted neighbour has predicted must show that no other part of the reference fits the same place.
#pragma once

#include <vector>

#include "programs/dic/fitter.hpp"

namespace twistor::dic {

class Verifier {
 public:
  // `points` is how many are to be measured, which sets how much may be spent on matches that fail.
  Verifier(Fitter& fitter, std::size_t points);

  // Converged, Ambiguous or Poor. `is_near` tells that a trusted neighbour has moved by nearly as much.
  Verdict verify(const Estimate& match, bool is_near);

 private:
  // Another part of the reference, and how well it fits the match's place in the target.
  struct Rival {
    Shift offset;
    double zncc = 0;
  };

  Verdict verify_with(const Estimate& match, int half, bool is_near);
  bool is_confirmed(const Estimate& match);
  double best_unturned(const Estimate& match);
  bool repeats_as_before(const Estimate& match);
  bool is_on_lattice(const Estimate& match, const std::vector<Rival>& rivals, double alike);
  void remember(const std::vector<Rival>& rivals);

  // The best come first. `rings` are the growing distances that bound those which are searched.
  std::vector<Rival> rivals_within(const Estimate& match, const std::vector<int>& rings);
  std::vector<Rival> rivals_at(const Estimate& match, const std::vector<Shift>& offsets);

  // The offsets among these that a rival can have.
  [[nodiscard]] std::optional<Search> possible(const Estimate& match, Shift least, Shift most) const;

  Fitter* fitter_;
  std::vector<Shift> repeats_;  // offsets at which rivals were found, the latest first
  std::size_t failures_left_;
  int enlargements_left_ = 3;
};

}  // namespace twistor::dic
