// Digital image correlation. docs/use/dic.md describes the method.
#pragma once

#include <cstdint>
#include <vector>

#include "device/session.hpp"
#include "image/image.hpp"

namespace twistor::dic {

inline constexpr int kMinSubset = 9;
inline constexpr int kMaxSubset = 63;
inline constexpr int kMaxRange = 31;

struct Job {
  DeepImage reference;
  std::vector<DeepImage> targets;  // of the same size
  Image mask{};                    // empty, or of that size too: the region is where it is not zero
  int subset = 33;                 // odd
  int step = 16;
  int range = 16;         // of the whole-pixel search, each way
  int max_shift = 0;      // no point has moved further than this along an axis; 0 if that is not known
  int strain_radius = 0;  // in pixels; 0 for two steps or half a subset, whichever is more
};

// A point's displacement, right and down in pixels, and its derivatives by x and y.
struct Motion {
  double u = 0;
  double v = 0;
  double ux = 0;
  double uy = 0;
  double vx = 0;
  double vy = 0;

  // The same affine map, as seen from a point this far away.
  [[nodiscard]] Motion at(double dx, double dy) const {
    return {u + ux * dx + uy * dy, v + vx * dx + vy * dy, ux, uy, vx, vy};
  }
  bool operator==(const Motion&) const = default;
};

// Green-Lagrange.
struct Strain {
  double xx = 0;
  double yy = 0;
  double xy = 0;

  bool operator==(const Strain&) const = default;
};

enum class Verdict : std::uint8_t { Converged, Poor, Ambiguous, Featureless, OutOfView, Bent };

struct FieldPoint {
  int x = 0;
  int y = 0;
  Verdict verdict = Verdict::Poor;
  double zncc = 0;
  Motion motion{};  // this and the strain are zero unless the point has converged
  Strain strain{};

  [[nodiscard]] bool converged() const { return verdict == Verdict::Converged; }
  bool operator==(const FieldPoint&) const = default;
};

// What one target gives.
struct Field {
  std::vector<FieldPoint> points;  // those in the region, row by row
  std::int64_t iterations = 0;     // of all fits, those that only check others too

  bool operator==(const Field&) const = default;
};

// The centres along one side: the multiples of the step at which a subset and its gradient fit.
std::vector<int> grid(const Job& job, int side);

// Throws std::invalid_argument with what is wrong.
void check(const Job& job);

// Checks the job, and gives a field for each target. The stages `sift` and `match` hold all of those programs' cycles.
std::vector<Field> measure(Session& session, const Job& job);

// Gives each converged point its strain, from planes fitted to the displacements around it.
void add_strain(const Job& job, Field& field);

}  // namespace twistor::dic
