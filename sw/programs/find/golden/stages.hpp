// The stages of asm/find, in the device's own numbers. A place is in units, of which a pixel has 2^shift.
#pragma once

#include <array>
#include <optional>
#include <span>
#include <vector>

#include "programs/find/golden/fractions.hpp"
#include "programs/find/job.hpp"

namespace twistor::find::golden {

using Job = twistor_find_job;
using Pair = twistor_find_pair;
using Result = twistor_find_result;

inline constexpr Pair kNoPair{0, 0, 0, 0, 0, TWISTOR_FIND_NO_RANK, 0, 0};
inline constexpr Wide kOne = TWISTOR_FIND_ONE;
inline constexpr Wide kFineUnits = 8;  // to a unit: residuals are in these

using Triple = std::array<Wide, 3>;

// With (x, y) in the object and (u, v) in the frame, both from the origin, it takes (x, y, kOne) to a multiple of
// (u, v, kOne).
struct Model {
  std::array<Triple, 3> rows{};
  Pair origin{};
};

// The place of an object's last pixel.
struct Extent {
  Wide last_x = 0;
  Wide last_y = 0;
};

struct Offsets {
  Offsets(const Pair& pair, const Pair& origin)
      : x(pair.object_x - origin.object_x),
        y(pair.object_y - origin.object_y),
        u(pair.frame_x - origin.frame_x),
        v(pair.frame_y - origin.frame_y) {}

  Wide x;
  Wide y;
  Wide u;
  Wide v;
};

// Under 256 if two pairs turn alike within 1 / `turns` of a turn, and scale alike within 16 / `sizes` octaves.
inline Wide shape_gap(const Pair& one, const Pair& other, Wide turns, Wide sizes) {
  const Wide gap = one.shape - other.shape;
  const Wide turn = wrap(gap, 16) * turns >> 8;
  const Wide size = wrap(gap * 256, 16) * sizes >> 7;
  return saturate((turn * turn + size * size) >> 8, 16);
}

// search.cpp

// A feature of the frame, as the search sees it.
struct Probe {
  const sift::Feature* feature = nullptr;
  std::uint16_t x = 0;
  std::uint16_t y = 0;
  std::uint16_t shape = 0;
  bool is_taken = false;  // by a copy that has been found
};

std::vector<Probe> make_probes(std::span<const sift::Feature> frame, const Job& job);

// A pair for each of the object's features.
std::vector<Pair> match_object(std::span<const sift::Feature> object, std::uint32_t shift,
                               std::span<const Probe> probes, const Job& job);

// ransac.cpp

std::vector<Pair> choose_distinct(std::span<const Pair> pairs);

// Notes its trials in `result`.
std::optional<Model> best_hypothesis(std::span<const Pair> chosen, const Job& job, Result& result);

// equations.cpp

// A pair's terms are 1, u, v; from kSquare on u u, u v, v v; and from kResidual on the residuals of u and v.
inline constexpr std::size_t kSquare = 3;
inline constexpr std::size_t kResidual = 6;
inline constexpr std::size_t kLast = 7;
using Terms = std::array<Wide, kLast + 1>;

using Moments = std::array<Terms, kLast + 1>;  // the sums of the terms' products: only [i][j] with i <= j is used
inline constexpr std::size_t kTilt = 5;        // the row from which the tilts' equations replace them

struct Fit {
  Model model;
  int zoom = 0;                // an equation's places are in units * 2^zoom
  Wide deviation = 0;          // of a residual, in fine units. It sets the weights
  std::array<Wide, 2> tilt{};  // the sums of the corrections to the perspective
  Triple half{0, 0, 1};        // only the pairs with half[0] u + half[1] v < half[2] count

  // What the last pass has left.
  Moments normal{};         // eliminated: a row has its pivot, and then its factors
  Wide scatter = 0;         // the places' squared distances from their middle
  bool is_upright = false;  // the places vary more in v, whose row and column have then changed places with u's
  int normal_zoom = 0;
  int shift = 0;      // that took the sums to 30 bits
  Wide squares = 0;   // the residuals' sum of them, before the correction
  Wide variance = 0;  // of a residual, in the sums' scale times 16
  Wide rivals = 0;    // matches that are no inliers
};

// Marks and counts the model's inliers, and sums the products of the pairs' weighted terms.
Moments sum_moments(Fit& fit, std::span<Pair> pairs, const Job& job, Result& result);

// solve.cpp

void normalise(Model& model);

// One step of reweighted least squares.
void improve(Fit& fit, std::span<Pair> pairs, const Job& job, Result& result);

// refit.cpp

Fit refit(const Model& hypothesis, std::span<Pair> pairs, const Job& job, Result& result);

// outline.cpp

// Where the model takes the object's corners, before the division.
using Rays = std::array<Triple, 4>;
Rays corner_rays(const Model& model, const Extent& object);

// Fills in the rest of `result`: the model, its corners and their error, or a reason.
void judge(const Fit& fit, const Rays& rays, const twistor_find& find, Result& result);

// span.cpp

std::uint32_t visible_share(std::span<const Pair> pairs, const Extent& object);

// Those within the outline.
void take_probes(const Rays& rays, const Pair& origin, std::span<Probe> probes);

// finder.cpp: all of the above.
Outcome find_features(std::span<const Object> objects, std::span<const sift::Feature> frame, const twistor_find& find);

}  // namespace twistor::find::golden
