#include <algorithm>

#include "programs/find/golden/stages.hpp"

namespace twistor::find::golden {
namespace {

constexpr int kModelBits = 29;
constexpr int kMaxZoom = 4;

// So far that the normal equations have 30 bits. Their cells are sums of two moments, or else hold only one. Gives the
// shift.
int narrow(Moments& moments) {
  Wide largest = moments[0][0];
  for (std::size_t k = 1; k < moments.size(); ++k) largest |= 2 * moments[k][k];
  const int shift = std::max(bits_needed({largest}) - 30, 0);
  for (Terms& row : moments) {
    for (Wide& moment : row) moment >>= shift;
  }
  return shift;
}

Normal normal_of(const Moments& moments) {
  // These equations hold the terms' numbers, from 1 and with their signs.
  auto equations = equations_of(1, 2, 3, 4, 5, 6);
  equations[0][kResidual] = 7;
  equations[1][kResidual] = 8;
  const auto product_of = [&](Wide a, Wide b) -> Wide {
    if (a * b == 0) return 0;
    const Wide moment = moments[static_cast<std::size_t>(std::abs(a) - 1)][static_cast<std::size_t>(std::abs(b) - 1)];
    return a * b > 0 ? moment : -moment;
  };
  Normal normal{};
  for (const Equation& equation : equations) {
    for (std::size_t i = 0; i <= kResidual; ++i) {
      for (std::size_t j = i; j <= kResidual; ++j) normal[i][j] += product_of(equation[i], equation[j]);
    }
  }
  return normal;
}

// The largest at which the places' root mean square stays within a quarter of their range.
int next_zoom(const Normal& normal, int zoom) {
  Wide squares = normal[2][2] >> 2 * zoom;
  for (zoom = 0; zoom < kMaxZoom && squares <= normal[0][0] >> 2; ++zoom) squares *= 4;
  return zoom;
}

// Gaussian elimination. It leaves the factors below the diagonal, and what the unknowns cannot explain in the last
// cell.
void eliminate(Normal& normal, std::size_t unknowns) {
  for (std::size_t k = 0; k < unknowns; ++k) {
    normal[k][k] = std::max<Wide>(normal[k][k], 1);
    for (std::size_t i = k + 1; i <= kResidual; ++i) {
      normal[i][k] = quotient(normal[k][i], normal[k][k]);
      for (std::size_t j = i; j <= kResidual; ++j) {
        normal[i][j] = wrap(normal[i][j] - product(normal[i][k], normal[k][j]), 32);
      }
    }
  }
}

Equation substitute(const Normal& normal, std::size_t unknowns) {
  Equation solution{};
  for (std::size_t k = unknowns; k-- > 0;) {
    solution[k] = normal[kResidual][k];
    for (std::size_t i = k + 1; i < unknowns; ++i) {
      solution[k] = wrap(solution[k] - product(normal[i][k], solution[i]), 32);
    }
  }
  return solution;
}

// Follows the model by the small homography of the frame that the solution stands for.
void correct(Fit& fit, const Equation& solution) {
  const auto linear = [&](Wide value) { return wrap(wrap(value, 32) >> 3 << fit.zoom, 32); };
  const auto perspective = [&](Wide value) { return wrap(wrap(-value, 32) >> 4 << 2 * fit.zoom, 32); };
  const auto [shift_u, shift_v, scale, turn, stretch, shear, tilt_u, tilt_v, unused] = solution;
  const std::array<Triple, 3> change{{{linear(scale + stretch), linear(shear - turn), shift_u >> 4},
                                      {linear(shear + turn), linear(scale - stretch), shift_v >> 4},
                                      {perspective(tilt_u), perspective(tilt_v), 0}}};
  const auto before = fit.model.rows;
  for (std::size_t i = 0; i < 3; ++i) {
    for (std::size_t j = 0; j < 3; ++j) {
      Wide& term = fit.model.rows[i][j];
      for (std::size_t k = 0; k < 3; ++k) term = wrap(term + product(change[i][k], before[k][j]), 32);
    }
  }
  normalise(fit.model);
  for (std::size_t axis = 0; axis < 2; ++axis) fit.tilt[axis] = wrap(fit.tilt[axis] - change[2][axis], 32);
}

}  // namespace

void normalise(Model& model) {
  std::vector<Wide> terms;
  for (const Triple& row : model.rows) terms.insert(terms.end(), row.begin(), row.end());
  terms = normalised(terms, kModelBits);
  for (std::size_t k = 0; k < terms.size(); ++k) model.rows[k / 3][k % 3] = terms[k];
}

void improve(Fit& fit, std::span<Pair> pairs, const Job& job, Result& result) {
  Moments moments = sum_moments(fit, pairs, job, result);
  fit.shift = narrow(moments);
  fit.normal = normal_of(moments);
  fit.normal_zoom = fit.zoom;
  fit.squares = fit.normal[kResidual][kResidual];
  const int zoom = next_zoom(fit.normal, fit.zoom);
  eliminate(fit.normal, job.motion);
  correct(fit, substitute(fit.normal, job.motion));
  fit.zoom = zoom;
}

}  // namespace twistor::find::golden
