// Starts for subsets that have moved far or turned, from SIFT's matches.
#pragma once

#include <functional>
#include <map>
#include <vector>

#include "programs/dic/fitter.hpp"

namespace twistor::dic {

// Keeps the reference's features for all targets of a series.
class FeatureGuesses {
 public:
  using Wanted = std::function<bool(int x, int y)>;

  FeatureGuesses(Session& session, const Image& reference) : session_(&session), reference_(&reference) {}

  // Each match at a wanted place gives a shift, a turn and a change of scale. The closest descriptors come first.
  std::vector<Guess> find(const Image& target, int first_octave, int half, const Wanted& is_wanted);

 private:
  Session* session_;
  const Image* reference_;
  std::map<int, std::vector<sift::Feature>> by_first_octave_;
};

}  // namespace twistor::dic
