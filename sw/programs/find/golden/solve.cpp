#include <algorithm>

#include "programs/find/golden/stages.hpp"

namespace twistor::find::golden {
namespace {

constexpr int kModelBits = 29;
constexpr int kMaxZoom = 4;

// To 29 bits, as some are added in pairs later. The first moment is not, and may have 30. Gives the shift.
int narrow(Moments& moments) {
  Wide largest = moments[0][0];
  for (std::size_t k = 1; k < moments.size(); ++k) largest |= 2 * moments[k][k];
  const int shift = std::max(bits_needed({largest}) - 30, 0);
  for (Terms& row : moments) {
    for (Wide& moment : row) moment >>= shift;
  }
  return shift;
}

// The largest at which the places' root mean square stays within a quarter of their range.
int next_zoom(const Moments& moments, int zoom) {
  Wide squares = (moments[1][1] + moments[2][2]) >> 2 * zoom;
  for (zoom = 0; zoom < kMaxZoom && squares <= moments[0][0] >> 2; ++zoom) squares *= 4;
  return zoom;
}

// A step of Gaussian elimination.
void eliminate(Moments& cells, std::size_t k) {
  cells[k][k] = std::max<Wide>(cells[k][k], 1);
  for (std::size_t i = k + 1; i <= kLast; ++i) {
    const Wide factor = quotient(cells[k][i], cells[k][k]);
    for (std::size_t j = i; j <= kLast; ++j) take_off(cells[i][j], factor, cells[k][j]);
    cells[k][i] = factor;
  }
}

// As if each pair stood again, turned by 90 degrees about their middle. The best affine map is then a similarity.
void make_alike(Moments& cells, Wide scatter) {
  cells[1][1] = cells[2][2] = scatter >> 1;
  cells[1][2] = 0;
  cells[1][kResidual] = cells[2][kLast] = wrap(cells[1][kResidual] + cells[2][kLast], 32) >> 1;
  cells[1][kLast] = wrap(cells[1][kLast] - cells[2][kResidual], 32) >> 1;
  cells[2][kResidual] = -cells[1][kLast];
}

// The residual of u is explained by 1, u, v, and by the two tilts times u u and u v. That of v has its own unknowns for
// the first three, and the same tilts times u v and v v. So the first three are eliminated once, and what is left of
// the two equations is added up. The last cell ends with what the unknowns cannot explain.
void eliminate_all(Fit& fit, const Job& job) {
  Moments& cells = fit.normal;
  eliminate(cells, 0);
  fit.scatter = wrap(cells[1][1] + cells[2][2], 32);
  if (job.motion == TWISTOR_FIND_MOTION_SIMILARITY) make_alike(cells, fit.scatter);
  fit.is_upright = cells[2][2] > cells[1][1];
  if (fit.is_upright) {  // the larger pivot goes first, or the other's factor could saturate
    std::swap(cells[1][1], cells[2][2]);
    for (std::size_t j = kSquare; j <= kLast; ++j) std::swap(cells[1][j], cells[2][j]);
  }
  eliminate(cells, 1);
  eliminate(cells, 2);
  const Moments left = cells;
  constexpr std::array kOfU{kSquare, kSquare + 1, kResidual};
  for (std::size_t i = 0; i < kOfU.size(); ++i) {
    for (std::size_t j = i; j < kOfU.size(); ++j)
      cells[kTilt + i][kTilt + j] = wrap(left[kOfU[i]][kOfU[j]] + left[kOfU[i] + 1][kOfU[j] + 1], 32);
  }
  if (job.motion != TWISTOR_FIND_MOTION_HOMOGRAPHY) return;
  eliminate(cells, kTilt);
  eliminate(cells, kTilt + 1);
}

// The small homography of the frame that the solution stands for.
std::array<Triple, 3> substitute(const Fit& fit, const Job& job) {
  const Moments& factors = fit.normal;
  std::array<Wide, 2> tilts{};
  if (job.motion == TWISTOR_FIND_MOTION_HOMOGRAPHY) tilts = {factors[kTilt][kLast], factors[kTilt + 1][kLast]};
  take_off(tilts[0], tilts[1], factors[kTilt][kTilt + 1]);
  std::array<Triple, 3> change{};
  for (std::size_t axis = 0; axis < 2; ++axis) {
    Triple unknowns{};
    for (std::size_t k = kSquare; k-- > 0;) {
      if (k == 0 && fit.is_upright) std::swap(unknowns[1], unknowns[2]);
      unknowns[k] = factors[k][kResidual + axis];
      for (std::size_t i = 0; i < 2; ++i) take_off(unknowns[k], tilts[i], factors[k][kSquare + axis + i]);
      for (std::size_t i = k + 1; i < kSquare; ++i) take_off(unknowns[k], unknowns[i], factors[k][i]);
    }
    change[axis] = {wrap(unknowns[1] >> 3 << fit.zoom, 32), wrap(unknowns[2] >> 3 << fit.zoom, 32), unknowns[0] >> 4};
    change[2][axis] = wrap(wrap(-tilts[axis], 32) >> 4 << 2 * fit.zoom, 32);
  }
  return change;
}

// Follows the model by the change.
void correct(Fit& fit, const std::array<Triple, 3>& change) {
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
  fit.normal = sum_moments(fit, pairs, job, result);
  fit.normal_zoom = fit.zoom;
  fit.shift = narrow(fit.normal);
  fit.squares = fit.normal[kResidual][kResidual] + fit.normal[kLast][kLast];
  const int zoom = next_zoom(fit.normal, fit.zoom);
  eliminate_all(fit, job);
  correct(fit, substitute(fit, job));
  fit.zoom = zoom;
}

}  // namespace twistor::find::golden
