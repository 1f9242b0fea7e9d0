// The stages of asm/find, in the device's own numbers. A place is in units, of which a pixel has 2^shift.
#pragma once

#include <array>
#include <optional>
#include <span>
#include <vector>

#include "programs/arithmetic.hpp"
#include "programs/find/find.hpp"

namespace twistor::find::golden {

using twistor::golden::round_shift;
using twistor::golden::saturate;
using twistor::golden::Wide;
using twistor::golden::wrap;

using Job = twistor_find_job;
using Pair = twistor_find_pair;

// With (x, y) in the object and (u, v) in the frame, both from the origin:
//     u w = 8192 u1 + ux x + uy y,    v w = 8192 v1 + vx x + vy y,    w = (wx x + wy y) / 65536 + w1.
enum Term : std::uint8_t { kU1, kUx, kUy, kV1, kVx, kVy, kWx, kWy, kW1, kTerms };
using Terms = std::array<Wide, kTerms>;

struct Model {
  Terms terms{};  // / 65536
  Pair origin{};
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

// These two take whole terms. The errors are those of u w and v w, / 256.
inline Wide weight_at(const Terms& terms, const Offsets& at) {
  return saturate(((terms[kWx] * at.x + terms[kWy] * at.y) >> 16) + terms[kW1], 16);
}

inline bool is_within(Wide u_error, Wide v_error, Wide weight, const Job& job) {
  const Wide limit = saturate(weight * job.tolerance >> 8, 16);
  return u_error * u_error + v_error * v_error < limit * limit;
}

// Numbers with 24 bits of fraction. A quotient of 32 or more is out of range.
inline Wide product(Wide a, Wide b) { return a * b >> 24; }
inline std::optional<Wide> quotient(Wide a, Wide b) {
  if (std::abs(a) >= 32 * std::abs(b)) return std::nullopt;
  return a * (1 << 24) / b;
}

// A pair for each of the object's features that has a match.
std::vector<Pair> match_object(std::span<const sift::Feature> object, std::span<const sift::Feature> frame,
                               const Job& job);

std::vector<Pair> choose_distinct(std::span<const Pair> pairs);

// Whole terms, with the first match as the origin.
Terms fit_sample(const std::array<Pair, 4>& sample);

// These give nothing if they rule the object out. They note their trials and inliers in `result`.
std::optional<Model> best_hypothesis(std::span<const Pair> chosen, const Job& job, twistor_find_result& result);
std::optional<Model> refit(Model model, std::span<Pair> pairs, const Job& job, twistor_find_result& result);

// The x and y of each corner, in units / 256.
using Corners = std::array<Wide, 8>;
std::optional<Corners> place_corners(const Model& model, const Job& job);
bool is_outline(const Corners& corners, const Job& job);

// All of the above.
Outcome find_features(std::span<const sift::Feature> object, std::span<const sift::Feature> frame, const Job& job);

}  // namespace twistor::find::golden
