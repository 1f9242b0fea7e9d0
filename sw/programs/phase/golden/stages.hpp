// A pixel of a frame is A + p cos(shift) + q sin(shift). So p = B cos(phase), and q = -B sin(phase).
#pragma once

#include <optional>

#include "programs/arithmetic.hpp"
#include "programs/phase/golden/algebra.hpp"

namespace twistor::phase {

using golden::Wide;
using Shifts = std::vector<Vector>;

// What is known of a pixel. (kP2, kQ2) is (p, q) at twice its angle. The last six describe slow changes of the light.
enum Feature : std::size_t { kP, kQ, kP2, kQ2, kA, kB, kOne, kX, kY, kXx, kXy, kYy };

// ---- On the array: pixels.cpp

struct Ranges {
  int least = 0;           // of a pixel with fringes
  Wide typical_level = 0;  // of such pixels, which is taken from A to keep its sums small
  Wide group = 1;          // the shifts are found from one chunk of pixels in this many
  bool is_faint = false;   // such pixels span under a quarter of their level
};

// The least-squares fit of a pixel over the frames, for some shifts.
struct Fit {
  float share = 0;                                // 1 / the number of frames
  Vector mean;                                    // of the shifts
  Shifts centred;                                 // the shifts less their mean
  Symmetric noise;                                // the covariance of (p, q), if each frame's noise has a variance of 1
  int lost_bits = 0;                              // of the features, so that the weights fit
  std::vector<std::array<Wide, 2>> weights = {};  // of each frame in p and q, / 65536
  std::array<Wide, 2> mean_weights = {};          // of p and q in A
};

// Of products over the pixels with fringes. A deviation is half of a frame's level less the mean over the frames.
struct Sums {
  std::array<std::array<Wide, kOrder>, kOrder> features = {};
  std::array<std::array<Wide, 3>, kMaxFrames> deviations = {};  // times p, q and itself
};

std::optional<Ranges> measure_ranges(const Job& job);
Sums sum_products(const Job& job, const Ranges& ranges, const Fit& fit);
void write_phases(const Job& job, const Ranges& ranges, const Fit& fit, Result& result);

// ---- On the control unit: shifts.cpp

// All in units of the mean square of B.
struct Evidence {
  Symmetric fringes;                // the mean products of p and q
  Matrix features{};                // the same of kP..kB, less what the slow changes explain
  Shifts places = {};               // what best takes the place of each shift less their mean, in its frame
  std::vector<float> misfits = {};  // the mean square of what the fit leaves of each frame
  float misfit = 0;                 // their sum
  float noise = 0;                  // the variance of a frame, as the misfit shows it; with three frames, `spread`
  float spread = 0;                 // the most noise that A and B leave room for
  float patterns = 0;               // the energy of the two patterns in the frames
  float coverage = 0;               // the variance of (p, q): 0 for one phase everywhere, and 1 for whole fringes
  float weaker = 0;                 // about that of the weaker one
};

struct Step {
  Shifts shifts;
  float doubt = 0;  // the variance of the correction, if the light were as unhelpful as its unevenness allows
  float print = 0;  // the share of that unevenness that looks like the fringes
};

std::optional<Fit> weigh_frames(const Shifts& shifts);
Evidence weigh_evidence(const Sums& sums, const Fit& fit);
Shifts whitened_shifts(const Evidence& evidence);
Step corrected_shifts(const Evidence& evidence, const Fit& fit);

}  // namespace twistor::phase
