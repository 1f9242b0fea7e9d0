#include <algorithm>
#include <bit>

#include "programs/find/golden/stages.hpp"

namespace twistor::find::golden {
namespace {

constexpr int kMaxPasses = 6;
constexpr std::size_t kUnknowns = kTerms - 1;  // w1 stays as it is
constexpr std::size_t kError = kUnknowns;
constexpr Wide kMinPivot = 4;

using Equation = std::array<Wide, kUnknowns + 1>;  // the unknowns' factors, then the error
using Normal = std::array<Equation, kUnknowns>;

// For u or v, whose terms start at `first`.
Equation equation_of(const Terms& terms, const Offsets& at, Wide place, std::size_t first) {
  Equation equation{};
  equation[first] = TWISTOR_FIND_SHIFT_UNIT;
  equation[first + 1] = at.x;
  equation[first + 2] = at.y;
  equation[kWx] = round_shift(-place * at.x, 16);
  equation[kWy] = round_shift(-place * at.y, 16);
  Wide error = -place * terms[kW1];
  for (std::size_t k = 0; k < kUnknowns; ++k) error += terms[k] * equation[k];
  equation[kError] = saturate(round_shift(error, 8), 16);
  return equation;
}

// Marks the model's inliers among the pairs, and sums their normal equations.
std::uint32_t sum_inliers(const Model& model, std::span<Pair> pairs, const Job& job, Normal& normal) {
  Terms terms = model.terms;
  for (Wide& term : terms) term >>= 16;
  std::uint32_t count = 0;
  for (Pair& pair : pairs) {
    const Offsets at(pair, model.origin);
    const Equation for_u = equation_of(terms, at, at.u, kU1);
    const Equation for_v = equation_of(terms, at, at.v, kV1);
    const bool is_inlier = is_within(for_u[kError], for_v[kError], weight_at(terms, at), job);
    pair.state = is_inlier ? TWISTOR_FIND_PAIR_INLIER : TWISTOR_FIND_PAIR_MATCHED;
    if (!is_inlier) continue;
    ++count;
    for (std::size_t i = 0; i < kUnknowns; ++i) {
      for (std::size_t j = 0; j <= kError; ++j) normal[i][j] += for_u[i] * for_u[j] + for_v[i] * for_v[j];
    }
  }
  return count;
}

// Gauss-Jordan elimination, which leaves the solution in the last column.
bool solve(Normal& normal) {
  for (std::size_t k = 0; k < kUnknowns; ++k) {
    const Wide pivot = normal[k][k];
    if (pivot < kMinPivot) return false;
    for (std::size_t column = k + 1; column <= kError; ++column) {
      const std::optional<Wide> factor = quotient(normal[k][column], pivot);
      if (!factor) return false;
      for (Equation& row : normal) row[column] = wrap(row[column] - product(row[k], *factor), 32);
      normal[k][column] = *factor;
    }
  }
  return true;
}

}  // namespace

std::optional<Model> refit(Model model, std::span<Pair> pairs, const Job& job, twistor_find_result& result) {
  for (int pass = 0; pass < kMaxPasses; ++pass) {
    Normal normal{};
    const std::uint32_t before = result.inliers;
    result.inliers = sum_inliers(model, pairs, job, normal);
    if (result.inliers < TWISTOR_FIND_MIN_INLIERS) return std::nullopt;
    for (Equation& row : normal) {
      for (Wide& cell : row) cell >>= std::bit_width(result.inliers - 1);
    }
    if (!solve(normal)) return std::nullopt;
    for (std::size_t k = 0; k < kUnknowns; ++k) {
      model.terms[k] = wrap((model.terms[k] >> 16) * 65536 - normal[k][kError], 32);
    }
    if (result.inliers == before) break;
  }
  return model;
}

}  // namespace twistor::find::golden
